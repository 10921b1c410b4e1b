package io.tailrace.cli;

import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A {@code case.json}: input for the command line, and the results that are right. */
record Case(
    String about,
    String origin,
    List<String> engines,
    String sourceEngine,
    List<Step> steps,
    List<Result> accept) {

  /** One action. Its SQL is a list, or a list for each engine. */
  record Step(
      List<String> run,
      Boolean to,
      Map<String, String> env,
      JsonNode sql,
      List<String> sourceSql,
      List<String> copy,
      String remove,
      Map<String, String> mtime,
      List<String> fill) {}

  /** One right result, which holds when all the checks that it names do. */
  record Result(
      List<Integer> exit,
      List<Integer> anyExit,
      String output,
      List<String> tables,
      List<Query> queries,
      List<String> nowhere,
      List<String> flagged,
      List<String> healthy) {}

  record Query(JsonNode sql, List<List<JsonNode>> rows) {}
}

package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Plan;
import io.tailrace.benchmark.Tables;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.DebeziumTopic;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.Workload.Mix;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Describes a stream of Debezium records. Each method changes one thing about the usual one. */
public final class Traffic {
  /** The most that Lambda allows. With schemas in the records, its 6 MB limit comes first. */
  private static final int FULL_BATCH = 10_000;

  List<FakeTable> tables = List.of(Tables.ORDERS);
  private DebeziumSource source = DebeziumSource.MYSQL;
  Mix mix = Mix.USUAL;
  int batch = FULL_BATCH;
  int partitions = 1;
  int markers;
  int badEvery = Integer.MAX_VALUE;
  int rows;
  int perRound;
  UnaryOperator<FakeTable> stored = UnaryOperator.identity();
  private boolean tombstones = true;
  private BiFunction<FakeTable, Topic, Topic> rewriting = (table, debezium) -> debezium;

  /** Sets the rows that are loaded first, and the changes in each round. */
  public Traffic(Plan plan, int rows, int perRound) {
    this.rows = plan.sized(rows);
    this.perRound = plan.sized(perRound);
  }

  public Traffic of(FakeTable table) {
    return of(List.of(table));
  }

  public Traffic of(List<FakeTable> tables) {
    this.tables = tables;
    return this;
  }

  public Traffic from(DebeziumSource source) {
    this.source = source;
    return this;
  }

  Traffic withTombstones(boolean sent) {
    tombstones = sent;
    return this;
  }

  /** Sends the records in another format than Debezium's JSON. */
  Traffic rewritten(BiFunction<FakeTable, Topic, Topic> rewriting) {
    this.rewriting = rewriting;
    return this;
  }

  /** Says what the rules make of a table's rows. */
  Traffic storedAs(UnaryOperator<FakeTable> stored) {
    this.stored = stored;
    return this;
  }

  Topic topic(FakeTable table) {
    DebeziumTopic debezium = new DebeziumTopic(table, source, rows);
    return rewriting.apply(
        table,
        (event, partition) ->
            debezium.records(event, partition).stream()
                .filter(record -> tombstones || record.value() != null)
                .toList());
  }

  public Traffic mixed(Mix mix) {
    this.mix = mix;
    return this;
  }

  public Traffic inBatchesOf(int records) {
    batch = records;
    return this;
  }

  public Traffic inPartitions(int count) {
    partitions = count;
    return this;
  }

  /** A table of exactly this size, from which another tenth has been deleted. */
  public Traffic afterLoadOf(int rows) {
    this.rows = rows;
    markers = rows / 10;
    return this;
  }

  /** Adds inserts with a negative id. */
  public Traffic withBadRecordEvery(int changes) {
    badEvery = changes;
    return this;
  }
}

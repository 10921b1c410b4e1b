package io.tailrace.source;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.connect.JdbcUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * A source database that is read directly.
 *
 * @param name what the rules call its {@code {server}}, or empty
 */
public record Source(Connector connector, String name) {
  public Database open(Supplier<Duration> timeLeft) {
    return Database.open(connector, "source", timeLeft);
  }

  /** Whether the URL limits the tables to one of PostgreSQL's schemas. */
  public boolean namesSchema() {
    return JdbcUrl.parse(connector.url()).parameters().containsKey("currentSchema");
  }

  /**
   * The tables that match patterns such as {@code orders} or {@code shop.*}, or without any, all.
   * Partitions, Tailrace's copies and schemas that the URL leaves out are taken only by name.
   *
   * @param wanted leaves out tables before they are touched, since the login may not read them
   * @throws InvalidSetting if a pattern matches nothing
   */
  public List<Selection> tables(
      Database database, List<String> patterns, Predicate<SourceTable> wanted) {
    List<SourceCatalog.Table> all =
        database.transaction(sql -> SourceCatalog.read(sql.connection()));
    List<SourceTable> partitions = database.transaction(database.flavor()::partitions);
    boolean oneSchema = namesSchema();
    Set<SourceCatalog.Table> chosen = new LinkedHashSet<>();
    for (String pattern : patterns.isEmpty() ? List.of("*") : patterns) {
      boolean sweeping = pattern.matches("(.*\\.)?\\*");
      boolean anySchema = !oneSchema || pattern.contains(".");
      List<SourceCatalog.Table> matching =
          all.stream()
              .filter(table -> matches(table.name(), pattern))
              .filter(table -> anySchema || table.name().schema().equals(database.currentSchema()))
              .filter(table -> !sweeping || !(partitions.contains(table.name()) || isCopy(table)))
              .toList();
      if (matching.isEmpty()) {
        throw new InvalidSetting(
            "The source shows this login no table that matches %s.".formatted(pattern));
      }
      chosen.addAll(matching);
    }
    List<Selection> tables = new ArrayList<>();
    for (SourceCatalog.Table table : chosen) {
      SourceTable named = database.table(name, table.name().schema(), table.name().name());
      if (wanted.test(named)) {
        tables.add(database.select(named, table.schema()));
      }
    }
    return tables;
  }

  /**
   * Makes sure that no rule, and so no mask, is passed over for want of the source's name.
   *
   * @throws InvalidSetting if the table's rule depends on a name that it does not have
   */
  public static void checkNamed(SourceTable table, Rules rules) {
    TableRule rule = rules.forTable(table);
    boolean inTemplate =
        Stream.concat(
                Stream.of(rule.origin(), rule.changeLog()),
                rule.routes().stream().map(TableRule.Route::destination))
            .anyMatch(template -> template != null && template.contains("{server}"));
    boolean inPattern =
        rules.tables().stream()
            .map(other -> renamed(table, other.source().split("\\.", 2)[0]))
            .anyMatch(named -> !rules.forTable(named).equals(rule));
    if (table.server().isEmpty() && (inTemplate || inPattern)) {
      throw needsName("The rules for %s depend on its server's name.".formatted(table));
    }
  }

  public static InvalidSetting needsName(String why) {
    return new InvalidSetting(why + " Give this one's with --source-name or TAILRACE_SOURCE_NAME.");
  }

  public static SourceTable renamed(SourceTable table, String server) {
    return new SourceTable(server, table.database(), table.schema(), table.name());
  }

  private static boolean isCopy(SourceCatalog.Table table) {
    return table.schema().indexOf(OwnColumn.POSITION.columnName()) >= 0;
  }

  public static boolean matches(SourceTable table, String pattern) {
    return !table.name().startsWith("tailrace_")
        && Stream.of(table.toString(), table.name())
            .anyMatch(name -> FilenameUtils.wildcardMatch(name, pattern));
  }
}

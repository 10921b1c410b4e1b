package io.tailrace.model;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names that gh-ost and pt-online-schema-change give their helper tables. */
public final class ShadowTables {
  private static final Pattern GHOST = Pattern.compile("_(.+?)(?:_\\d{14})?_(?:gho|ghc|del)");
  private static final Pattern PERCONA = Pattern.compile("_+(.+)_(?:new|old)");

  private ShadowTables() {}

  /** Whether only gh-ost would name a table so. */
  public static boolean isGhost(SourceTable table) {
    return table.name().startsWith("_") && table.name().matches("_.+_gh[oc]");
  }

  /** The table that this one would be a helper of, going by its name alone. */
  public static Optional<SourceTable> original(SourceTable table) {
    return Stream.of(GHOST, PERCONA)
        .map(pattern -> pattern.matcher(table.name()))
        .filter(Matcher::matches)
        .findFirst()
        .map(
            name ->
                new SourceTable(table.server(), table.database(), table.schema(), name.group(1)));
  }

  public static boolean isHelperOf(SourceTable helper, SourceTable table) {
    // The original's own underscores cannot be told from those that Percona's tool adds.
    return original(helper)
        .filter(found -> found.schema().equals(table.schema()) && bare(found).equals(bare(table)))
        .isPresent();
  }

  private static String bare(SourceTable table) {
    return table.name().replaceFirst("^_+", "");
  }
}

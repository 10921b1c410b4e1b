package io.tailrace.sql;

import io.tailrace.merge.VersionIndex;
import io.tailrace.merge.VersionIndex.Lookup;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Key;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds versions by the index on key and identity, and failing that by their times. */
record JdbcVersionIndex(TableSql sql) implements VersionIndex {

  @Override
  public List<@Nullable String> find(List<Lookup> lookups) {
    return sql.values(
        lookups.stream()
            .map(
                lookup ->
                    select(lookup.key())
                        + bound(OwnColumn.CHANGE, "<=", lookup.upTo())
                        + nth(OwnColumn.CHANGE, "DESC", lookup.skipped()))
            .toList());
  }

  @Override
  public Optional<String> before(Key key, Instant time, int skipped) {
    return identities(
            select(key)
                + bound(OwnColumn.VALID_FROM, "<", time)
                + nth(OwnColumn.VALID_FROM, "DESC", skipped))
        .stream()
        .findFirst();
  }

  @Override
  public Optional<String> after(Key key, Instant time, int skipped) {
    return identities(
            select(key)
                + bound(OwnColumn.VALID_FROM, ">", time)
                + nth(OwnColumn.VALID_FROM, "ASC", skipped))
        .stream()
        .findFirst();
  }

  @Override
  public List<String> between(Key key, @Nullable Instant first, @Nullable Instant last) {
    return identities(
        select(key)
            + bound(OwnColumn.VALID_FROM, ">=", first)
            + bound(OwnColumn.VALID_FROM, "<=", last));
  }

  private List<String> identities(String query) {
    return sql.query(query, row -> row.getString(1));
  }

  private String select(Key key) {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(sql.column(OwnColumn.CHANGE), sql.table(), sql.matches(sql.layout().key(), key));
  }

  private String bound(OwnColumn column, String operator, @Nullable Object value) {
    return value == null
        ? ""
        : " AND %s %s %s"
            .formatted(
                sql.column(column), operator, sql.literal(sql.layout().place(column), value));
  }

  private String nth(OwnColumn column, String direction, int skipped) {
    return " ORDER BY %s %s LIMIT 1 OFFSET %d".formatted(sql.column(column), direction, skipped);
  }
}

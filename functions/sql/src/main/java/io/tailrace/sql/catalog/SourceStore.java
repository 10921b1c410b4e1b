package io.tailrace.sql.catalog;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceTable;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.CatalogJson;
import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The source tables that records have come from, each with its own columns, key and topics. */
public record SourceStore(Sql sql, Statements statements) {
  private static final Field DEFINITION = new Field("definition", ColumnType.TEXT);

  static final OwnTable TABLE =
      new OwnTable(
          "tailrace_sources",
          1,
          List.of(new Field("id", OwnTable.NAME), new Field("name", OwnTable.NAME), DEFINITION),
          List.of("name"));

  public List<KnownSource> all() throws SQLException {
    return read("", List.of());
  }

  /**
   * The sources that may be this one, given that formats differ in how much of a name they carry.
   */
  public List<KnownSource> named(SourceTable table) throws SQLException {
    return read(" WHERE name = ?", List.of(name(table))).stream()
        .filter(source -> source.table().mayBe(table))
        .toList();
  }

  /** Adds to what is stored. A row is locked only when it changes, which is rare. */
  public void learn(Collection<KnownSource> seen) throws SQLException {
    Map<String, KnownSource> byId = new TreeMap<>();
    seen.forEach(source -> byId.put(id(source.table()), source));
    for (Map.Entry<String, KnownSource> entry : byId.entrySet()) {
      KnownSource source = entry.getValue();
      Optional<KnownSource> stored = read(entry.getKey(), Locking.NONE);
      if (stored.isEmpty()) {
        // Of two first writers one fails here and starts again, so neither overwrites the other.
        statements.insert(TABLE.relation(), TABLE.fields(), row(source));
      } else if (!CatalogJson.of(stored.get().with(source)).equals(CatalogJson.of(stored.get()))) {
        KnownSource latest = read(entry.getKey(), Locking.FOR_UPDATE).orElse(source);
        statements.upsert(TABLE.relation(), TABLE.fields(), row(latest.with(source)));
      }
    }
  }

  private Optional<KnownSource> read(String id, Locking locking) throws SQLException {
    return statements
        .select(TABLE.relation(), List.of(DEFINITION), OwnTable.row(id), locking)
        .stream()
        .findFirst()
        .map(row -> CatalogJson.knownSource(String.valueOf(row[0])));
  }

  private List<KnownSource> read(String where, List<String> parameters) throws SQLException {
    return sql.query(
        "SELECT definition FROM tailrace_sources" + where + " ORDER BY id",
        parameters,
        row -> CatalogJson.knownSource(row.getString(1)));
  }

  private static List<@Nullable Object[]> row(KnownSource source) {
    return OwnTable.row(id(source.table()), name(source.table()), CatalogJson.of(source));
  }

  private static String id(SourceTable table) {
    return new Digest().add(CatalogJson.json(table)).hex(16);
  }

  private static String name(SourceTable table) {
    return OwnTable.storableName(table.toString());
  }
}

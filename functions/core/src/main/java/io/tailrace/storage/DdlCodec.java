package io.tailrace.storage;

import io.tailrace.json.JsonValues;
import io.tailrace.model.Cascade;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.model.SourceType;
import io.tailrace.model.TableChange;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.schema.SourceHistory;
import io.tailrace.storage.BinaryCodec.In;
import io.tailrace.storage.BinaryCodec.Out;
import java.util.Base64;

/** The stored form of what the sources' DDL has shown, which is kept in checkpoints. */
public final class DdlCodec {
  public static final String LINKS = "source-links";

  private static final int ADDED = 0;
  private static final int ALTERED = 1;
  private static final int DROPPED = 2;

  private DdlCodec() {}

  /**
   * The name of the checkpoint that stands from when a statement's cascades are stored until the
   * tables that they may already have changed are marked.
   */
  public static String newCascades(SchemaChange statement) {
    return "new-cascades " + statement.tables().get(0).id();
  }

  /** The name of the checkpoint that holds a source's history. */
  public static String checkpoint(SourceTable source) {
    return "source-ddl " + JsonValues.write(CatalogJson.json(source));
  }

  public static String of(SourceHistory history) {
    Out out = new Out();
    return text(out.list(history.steps(), step -> write(step, out)));
  }

  public static SourceHistory history(String stored) {
    In in = in(stored);
    return new SourceHistory(in.list(() -> change(in)));
  }

  public static String of(SourceLinks links) {
    Out out = new Out();
    out.list(links.renames(), rename -> write(rename, out));
    out.list(
        links.cascades(),
        cascade -> {
          write(cascade.child(), out);
          out.text(cascade.name());
          write(cascade.parent(), out);
          out.flag(cascade.onDelete()).list(cascade.updated(), out::text);
        });
    return text(out);
  }

  public static SourceLinks links(String stored) {
    In in = in(stored);
    return new SourceLinks(
        in.list(() -> change(in)),
        in.list(() -> new Cascade(table(in), in.text(), table(in), in.flag(), in.list(in::text))));
  }

  private static void write(TableChange change, Out out) {
    out.number(change.id());
    write(change.table(), out);
    out.position(change.position()).text(change.kind().name()).flag(change.other() != null);
    if (change.other() != null) {
      write(change.other(), out);
    }
    out.list(change.columns(), column -> write(column, out)).text(change.doubt());
  }

  private static TableChange change(In in) {
    return new TableChange(
        in.number(),
        table(in),
        in.position(),
        TableChange.Kind.valueOf(in.text()),
        in.flag() ? table(in) : null,
        in.list(() -> column(in)),
        in.text());
  }

  private static void write(ColumnChange change, Out out) {
    if (change instanceof ColumnChange.Added added) {
      Column column = added.column();
      out.number(ADDED)
          .text(column.name())
          .text(column.type().toString())
          .flag(column.fill() != null);
      out.text(column.fill() == null ? "" : ValueText.of(column.fill(), column.type()));
      write(added.type(), out);
    } else if (change instanceof ColumnChange.Altered altered) {
      out.number(ALTERED).text(altered.name()).text(altered.former()).flag(altered.type() != null);
      if (altered.type() != null) {
        write(altered.type(), out);
      }
    } else {
      out.number(DROPPED).text(change.name());
    }
  }

  private static ColumnChange column(In in) {
    int kind = in.count();
    String name = in.text();
    if (kind == ADDED) {
      ColumnType type = TypeNames.parse(in.text()).orElseThrow();
      boolean filled = in.flag();
      String fill = in.text();
      return new ColumnChange.Added(
          new Column(name, type, filled ? ValueParser.parse(fill, type) : null), type(in));
    }
    return kind == ALTERED
        ? new ColumnChange.Altered(in.text(), name, in.flag() ? type(in) : null)
        : new ColumnChange.Dropped(name);
  }

  private static void write(SourceType type, Out out) {
    out.text(type.name()).number(type.length()).number(type.scale()).flag(type.optional());
    out.text(type.charset()).list(type.labels(), out::text).list(type.inputs(), out::text);
  }

  private static SourceType type(In in) {
    return new SourceType(
        in.text(),
        in.number(),
        in.number(),
        in.flag(),
        in.text(),
        in.list(in::text),
        in.list(in::text));
  }

  private static void write(SourceTable table, Out out) {
    CatalogJson.json(table).forEach(out::text);
  }

  private static SourceTable table(In in) {
    return new SourceTable(in.text(), in.text(), in.text(), in.text());
  }

  private static String text(Out out) {
    return Base64.getEncoder().encodeToString(out.bytes());
  }

  private static In in(String stored) {
    return new In(Base64.getDecoder().decode(stored));
  }
}

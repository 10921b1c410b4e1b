package io.tailrace.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the sources' DDL has shown that matters before a change has found its table.
 *
 * @param renames of tables, by their arriving halves, and of columns, oldest first
 */
public record SourceLinks(List<TableChange> renames, List<Cascade> cascades) {
  public static final SourceLinks NONE = new SourceLinks(List.of(), List.of());

  /** The table's name and those that it had before, the latest first. */
  public List<SourceTable> names(SourceTable table) {
    List<SourceTable> names = new ArrayList<>(List.of(table));
    for (int i = renames.size() - 1; i >= 0; i--) {
      TableChange rename = renames.get(i);
      if (rename.other() != null && rename.table().mayBe(names.get(names.size() - 1))) {
        names.add(rename.otherName());
      }
    }
    return names;
  }

  /** The statements that renamed the table's columns, under any of its names. */
  public List<TableChange> columnRenames(SourceTable table) {
    List<SourceTable> names = names(table);
    return renames.stream()
        .filter(rename -> rename.other() == null && names.stream().anyMatch(rename.table()::mayBe))
        .toList();
  }

  /** The cascades that a change may have set off, and those that they set off in turn. */
  public List<Cascade> setOffBy(Change change) {
    List<Cascade> found = new ArrayList<>(0);
    for (Cascade cascade : cascades) {
      if (cascade.parent().mayBe(change.table()) && cascade.isSetOffBy(change)) {
        found.add(cascade);
      }
    }
    return withConsequences(found);
  }

  public List<Cascade> withConsequences(List<Cascade> first) {
    List<Cascade> found = first.isEmpty() ? first : new ArrayList<>(first);
    for (int i = 0; i < found.size(); i++) {
      SourceTable child = found.get(i).child();
      cascades.stream()
          .filter(next -> next.parent().equals(child) && !found.contains(next))
          .forEach(found::add);
    }
    return found;
  }

  /** This after a statement that has not been seen before. */
  public SourceLinks after(TableChange change) {
    List<TableChange> all = new ArrayList<>(renames);
    Stream<Cascade> kept = cascades.stream();
    if (change.kind() == TableChange.Kind.RENAMED_FROM) {
      // Of a rename that is repeated, the last time serves the table that has the name now, and the
      // first those that have had it and gone on to another.
      renames.stream()
          .filter(
              old -> old.table().equals(change.table()) && change.otherName().equals(old.other()))
          .skip(1)
          .forEach(all::remove);
      all.add(change);
      kept = kept.map(cascade -> cascade.renamed(change.otherName(), change.table()));
    } else if (change.kind() == TableChange.Kind.DROPPED) {
      kept = kept.filter(cascade -> !cascade.child().equals(change.table()));
    } else if (!change.renames().isEmpty()) {
      all.add(
          change.with(
              change.columns().stream().filter(ColumnChange.Altered.class::isInstance).toList()));
      kept = kept.map(cascade -> cascade.after(change));
    }
    return new SourceLinks(all, kept.toList());
  }

  public SourceLinks with(List<Cascade> others) {
    return new SourceLinks(renames, others.stream().distinct().toList());
  }
}

package io.tailrace.apply;

import io.tailrace.evolve.Table;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Refusal;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers one delivery's questions about the source, from what the destination has stored. */
final class StoredSources implements SourceSchemas {
  private final Router router;
  private final BatchWriter writer;
  private final Runnable commit;
  private final Map<SourceTable, Optional<Schema>> schemas = new HashMap<>();
  private final Map<String, List<SourceTable>> topics = new HashMap<>();

  /** The callback commits the changes emitted so far, so that the answers include them. */
  StoredSources(Router router, BatchWriter writer, Runnable commit) {
    this.router = router;
    this.writer = writer;
    this.commit = commit;
  }

  /** Asking commits the batch, so an answer is kept until a change may have outdated it. */
  void forgetAnswers() {
    schemas.clear();
    topics.clear();
  }

  @Override
  public Optional<Schema> find(SourceTable table) {
    return schemas.computeIfAbsent(table, unanswered -> ask(session -> read(session, table)));
  }

  @Override
  public List<SourceTable> onTopic(String topic) {
    return topics.computeIfAbsent(
        topic,
        unanswered ->
            ask(session -> writer.tables().sources(session)).stream()
                .filter(source -> source.topics().contains(topic))
                .map(KnownSource::table)
                .toList());
  }

  @Override
  public boolean isCopied(SourceTable table) {
    return ask(session -> !copies(session, table).isEmpty());
  }

  private <T> T ask(Session.Work<T> question) {
    commit.run();
    return writer.destination().run(writer.deadline(), question);
  }

  /**
   * A table that has the source's columns as they are speaks for it. It may have been adopted or
   * altered, and it is all that storage format 1 has.
   */
  private Optional<Schema> read(Session session, SourceTable source) throws SQLException {
    List<Table> copies =
        copies(session, source).stream().filter(table -> table.mode() != Mode.CHANGE_LOG).toList();
    Optional<Schema> copied = copies.stream().findFirst().map(Table::sourceSchema);
    boolean asInSource = copied.isPresent() && router.keepsColumns(source);
    if (asInSource && copies.get(0).sources().size() <= 1) {
      return copied;
    }
    return writer
        .tables()
        .source(session, source)
        .map(KnownSource::schema)
        .or(() -> asInSource ? copied : copied.map(schema -> keyAlone(source, schema)));
  }

  private Schema keyAlone(SourceTable source, Schema copied) {
    List<String> key = copied.key();
    return new Schema(
        List.of(),
        key == null ? null : key.stream().map(name -> router.sourceName(source, name)).toList());
  }

  private List<Table> copies(Session session, SourceTable source) throws SQLException {
    List<Table> copies = new ArrayList<>();
    for (Target target : router.targets(source)) {
      try {
        Optional.of(writer.tables().find(session, target).table())
            .filter(Table::exists)
            .ifPresent(copies::add);
      } catch (Refusal refusedAgainWithEachRow) {
        // The rows get the message.
      }
    }
    return copies;
  }
}

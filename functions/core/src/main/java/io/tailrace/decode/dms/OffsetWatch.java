package io.tailrace.decode.dms;

import io.tailrace.model.Change;
import io.tailrace.model.Checkpoints;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection;
import io.tailrace.model.Schema;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the records of a topic's file, and marks their table if only offsets order them and the
 * file's name fails to prove those. A name gives the first offset alone, so the rest is unknown
 * where a partitioner has dealt the records out to several files.
 */
public final class OffsetWatch implements DecodeContext {
  /** The offsets that a file's records were given, and its {@link FileStamp#sample}. */
  record Span(long first, long last, String sample) {}

  private static final int MOST_SPANS = 200;
  private static final Pattern FIELD_FOLDER =
      Pattern.compile("/(?!(?:partition|year|month|day|hour|minute|dt)=)[^/=]+=[^/]*/");

  private final TopicFile topic;
  private final FileStamp file;
  private final Rules rules;
  private final DecodeContext sink;
  private final boolean isByField;
  private @Nullable Change lastUnplaced;

  public OffsetWatch(TopicFile topic, FileStamp file, Rules rules, DecodeContext sink) {
    this.topic = topic;
    this.file = file;
    this.rules = rules;
    this.sink = sink;
    isByField = FIELD_FOLDER.matcher(file.location()).find();
  }

  /** Compares the records that have passed with those of the partition's other files. */
  public void finish() {
    Change last = lastUnplaced;
    if (last == null || !(isByField || topic.offset() == 0) || !hasKey(last.table())) {
      return;
    }
    Notes notes = new Notes(sink.checkpoints());
    String note = "topic-files " + topic.stream();
    List<Span> spans = new ArrayList<>(notes.readList(note, Span[].class));
    Span span = new Span(topic.offset(), last.position().offset(), file.sample());
    for (Span other : spans) {
      if (other.first() == span.first() && !other.sample().equals(span.sample())) {
        mark(
            last.table(),
            Gap.Kind.NEW_SNAPSHOT,
            "has the offset of another file, as when a topic is made anew");
      } else if (other.first() != span.first()
          && other.first() <= span.last()
          && span.first() <= other.last()) {
        mark(
            last.table(),
            Gap.Kind.UNKNOWN_KEY,
            "shares its offsets with another file, so the order of their records is unknown");
      }
    }
    spans.removeIf(other -> other.first() == span.first());
    spans.add(span);
    notes.write(note, spans.subList(Math.max(0, spans.size() - MOST_SPANS), spans.size()));
  }

  private boolean hasKey(SourceTable table) {
    List<String> key = rules.forTable(table).key();
    if (key == null) {
      key = sink.sourceSchemas().find(table).map(Schema::key).orElse(List.of());
    }
    return !key.isEmpty();
  }

  private void mark(SourceTable table, Gap.Kind kind, String why) {
    sink.openGap(table, new Gap(kind, topic.stream(), file.location() + " " + why));
  }

  @Override
  public void accept(Change change) {
    Position position = change.position();
    if (position.log() == null
        && position.time() == Position.UNKNOWN
        && !(change instanceof Change.Tombstone)) {
      lastUnplaced = change;
    }
    sink.accept(change);
  }

  @Override
  public void alter(SchemaChange change) {
    sink.alter(change);
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    sink.reject(origin, table, rejection);
  }

  @Override
  public void skip(Outcome outcome) {
    sink.skip(outcome);
  }

  @Override
  public void openGap(SourceTable table, Gap gap) {
    sink.openGap(table, gap);
  }

  @Override
  public void closeGap(SourceTable table, Gap gap) {
    sink.closeGap(table, gap);
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return sink.sourceSchemas();
  }

  @Override
  public Checkpoints checkpoints() {
    return sink.checkpoints();
  }

  @Override
  public void whenCommitted(Runnable action) {
    sink.whenCommitted(action);
  }

  @Override
  public void flush() {
    sink.flush();
  }
}

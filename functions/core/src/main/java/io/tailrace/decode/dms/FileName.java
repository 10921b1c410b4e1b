package io.tailrace.decode.dms;

import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the path of a data file says about it.
 *
 * @param table has no name for {@link Kind#TRANSACTIONS}, whose rows name their tables
 * @param part the partition or segment of a parallel load, else empty
 * @param counter the hex number of a load file, the digits of a change file's time, or the padded
 *     offset of a topic's file
 * @param folder the location of the folder above {@code <schema>/<table>}, or of the folder that
 *     holds a file of transactions. It is empty for a file that DMS did not write.
 */
public record FileName(
    Kind kind,
    SourceTable table,
    String part,
    String counter,
    String folder,
    @Nullable TopicFile topic) {
  /** The kinds of file, in the order in which they are best applied. */
  public enum Kind {
    PLAIN,
    LOAD,
    CHANGES,
    TRANSACTIONS
  }

  static final DateTimeFormatter DIGITS = DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS");

  static final String S3 = "s3://";

  private static final String SUFFIX = "(?:\\.(?:csv|parquet|gz|gzip)){0,3}";
  private static final Pattern LOAD =
      Pattern.compile("(?i)(?:(SEGMENT\\d+)_)?LOAD(\\p{XDigit}{8})" + SUFFIX);
  private static final Pattern CHANGES = Pattern.compile("(?i)(\\d{8})-(\\d{9})\\d?" + SUFFIX);
  private static final Pattern TRANSACTIONS = Pattern.compile("(?i)CDC_TXN-(\\d{17})\\d?" + SUFFIX);
  private static final Pattern DATE_FOLDERS =
      Pattern.compile(
          "YEAR-?PAIR(-?PAIR){0,2}|PAIR-?YEAR-?PAIR|PAIR-?PAIR-?YEAR"
              .replace("YEAR", "20\\d\\d")
              .replace("PAIR", "[0-3]\\d"));
  private static final int MOST_DATE_FOLDERS = 4;

  /** Reads an absolute path or an {@code s3://} URI. */
  public static FileName parse(String location, Rules rules, DmsOptions endpoint) {
    List<String> path = List.of(location.replaceFirst("^s3://[^/]*/", "").split("/+", -1));
    List<String> folders = path.subList(0, path.size() - 1);
    String file = path.get(path.size() - 1);
    Matcher load = LOAD.matcher(file);
    if (load.matches()) {
      int end = endOfTable(folders, rules, endpoint);
      String part =
          String.join("/", folders.subList(end, folders.size()))
              + Optional.ofNullable(load.group(1)).orElse("");
      return new FileName(
          Kind.LOAD,
          tableAt(folders, end),
          part,
          load.group(2),
          above(location, folders.size() - end + 2),
          null);
    }
    Matcher changes = CHANGES.matcher(file);
    if (changes.matches()) {
      List<String> undated = withoutDate(folders);
      int end = endOfTable(undated, rules, endpoint);
      return new FileName(
          Kind.CHANGES,
          tableAt(undated, end),
          "",
          changes.group(1) + changes.group(2),
          above(location, folders.size() - end + 2),
          null);
    }
    Matcher transactions = TRANSACTIONS.matcher(file);
    if (transactions.matches()) {
      return new FileName(
          Kind.TRANSACTIONS,
          SourceTable.of("", ""),
          "",
          transactions.group(1),
          above(location, 0),
          null);
    }
    TopicFile topic = TopicFile.parse(location, rules).orElse(null);
    return topic == null
        ? new FileName(Kind.PLAIN, plainTable(folders, file, rules), "", "", "", null)
        : new FileName(Kind.PLAIN, topic.table(), "", "%020d".formatted(topic.offset()), "", topic);
  }

  /** The folder this many levels above that of a location. Nothing lies above a bucket. */
  static String above(String location, int levels) {
    int top = location.startsWith(S3) ? (location + "/").indexOf('/', S3.length()) : 0;
    int end = location.length();
    for (int level = 0; level <= levels; level++) {
      end = Math.max(top, location.lastIndexOf('/', end - 1));
    }
    return location.substring(0, end);
  }

  /** The location of another file of the same load. */
  static String sibling(String location, long number) {
    return location.replaceFirst("(?i)(?<=LOAD)\\p{XDigit}{8}(?=[^/]*$)", "%08X".formatted(number));
  }

  long number() {
    return Long.parseLong(counter, 16);
  }

  /** When DMS wrote this file of changes. */
  Optional<Instant> time(@Nullable ZoneId zone) {
    try {
      return Optional.of(
          LocalDateTime.parse(counter, DIGITS)
              .atZone(zone == null ? ZoneOffset.UTC : zone)
              .toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** A parallel load adds a folder below the table's, which only a setting or a rule reveals. */
  private static int endOfTable(List<String> folders, Rules rules, DmsOptions endpoint) {
    int last = folders.size();
    if (last < 3) {
      return last;
    }
    TableRule above = rules.forTable(tableAt(folders, last - 1));
    String root = above.dms().or(endpoint).folder();
    if (root != null) {
      List<String> names = Stream.of(root.split("/")).filter(name -> !name.isEmpty()).toList();
      int start = names.isEmpty() ? 0 : Collections.lastIndexOfSubList(folders, names);
      return start >= 0 && start + names.size() + 2 == last - 1 ? last - 1 : last;
    }
    boolean onlyAboveIsNamed = above.source().contains(".") && !hasRule(rules, folders, last);
    return onlyAboveIsNamed ? last - 1 : last;
  }

  private static boolean hasRule(Rules rules, List<String> folders, int end) {
    return rules.tables().contains(rules.forTable(tableAt(folders, end)));
  }

  private static SourceTable tableAt(List<String> folders, int end) {
    return SourceTable.of(end > 1 ? folders.get(end - 2) : "", end > 0 ? folders.get(end - 1) : "");
  }

  private static List<String> withoutDate(List<String> folders) {
    int size = folders.size();
    for (int start = Math.max(1, size - MOST_DATE_FOLDERS); start < size; start++) {
      String date = String.join("-", folders.subList(start, size)).replace('_', '-');
      if (DATE_FOLDERS.matcher(date).matches()) {
        return folders.subList(0, start);
      }
    }
    return folders;
  }

  /** The file's own name, unless a rule knows it only with its folder, or knows only the folder. */
  private static SourceTable plainTable(List<String> folders, String file, Rules rules) {
    String stem =
        file.replaceFirst(
            "(?i)(\\.(csv|tsv|txt|json|jsonl|ndjson|parquet|avro|snappy|zstd|gz|gzip))+$", "");
    List<String> names = List.of(stem.split("\\.", 2));
    List<String> path = new ArrayList<>(folders);
    path.add(stem);
    return Stream.of(names, path, folders)
        .filter(candidate -> hasRule(rules, candidate, candidate.size()))
        .findFirst()
        .map(candidate -> tableAt(candidate, candidate.size()))
        .orElse(tableAt(names, names.size()));
  }
}

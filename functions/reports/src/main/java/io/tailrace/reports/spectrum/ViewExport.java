package io.tailrace.reports.spectrum;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.tailrace.config.InvalidSetting;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a CSV export of a scan view, with its columns and rows in any order. */
public final class ViewExport {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int HEADER_WITHIN_CHARS = 1 << 16;
  private static final Pattern RULE_OR_FOOTER = Pattern.compile("[-+\\s]*|\\(\\d+ rows?\\)");
  private static final String ADVICE = "Export the view again as CSV, with its header.";

  private record Header(int line, char separator, ScanView view, List<String> names) {}

  private final Path file;

  private ViewExport(Path file) {
    this.file = file;
  }

  /**
   * Reads the whole file, holding one small record for each query.
   *
   * @throws SpectrumFailed at the first line that cannot be read, since a total without it would be
   *     wrong
   */
  public static Reading read(Path file) {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw new InvalidSetting("There is no file %s. Name a CSV export.".formatted(file));
    }
    return new ViewExport(file).read();
  }

  private Reading read() {
    try (BufferedReader text = open()) {
      Header header = findHeader(text);
      ViewRows rows = new ViewRows(header.view(), header.names(), id -> "");
      for (CsvRecord record : csv(header.separator()).ofCsvRecord(text)) {
        add(record, header, rows);
      }
      return reading(header.view(), rows.queries());
    } catch (IOException | UncheckedIOException | CsvParseException e) {
      if (e instanceof CharacterCodingException
          || e.getCause() instanceof CharacterCodingException) {
        throw failure("it is not UTF-8 text");
      }
      throw failure(e instanceof CsvParseException ? "it is not well-formed CSV" : e.toString());
    } catch (ArithmeticException e) {
      throw failure("its byte counts add up to more than 8 EB");
    }
  }

  private BufferedReader open() throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setPath(file)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : UTF_8;
    return new BufferedReader(new InputStreamReader(bytes, charset.newDecoder()));
  }

  /** The header is the first line that names a view's byte count. It also shows the separator. */
  private Header findHeader(BufferedReader text) throws IOException {
    char[] start = new char[HEADER_WITHIN_CHARS];
    text.mark(start.length + 1);
    List<String> lines = new String(start, 0, IOUtils.read(text, start)).lines().toList();
    text.reset();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      for (char separator : SEPARATORS) {
        List<String> names = names(Stream.of(line.split(Pattern.quote("" + separator), -1)));
        for (ScanView view : List.of(ScanView.SVL, ScanView.SYS)) {
          if (names.contains(view.columns().bytes())) {
            return checked(new Header(i + 1, separator, view, names));
          }
        }
      }
    }
    throw failure(
        "no header names s3_scanned_bytes (SVL_S3QUERY_SUMMARY)"
            + " or returned_bytes (SYS_EXTERNAL_QUERY_DETAIL)");
  }

  private Header checked(Header header) {
    ScanView.Columns columns = header.view().columns();
    List<String> missing =
        Stream.of(columns.query(), columns.start())
            .filter(needed -> !header.names().contains(needed))
            .toList();
    if (!missing.isEmpty()) {
      throw failure(
          "the header on line %d has no column %s"
              .formatted(header.line(), String.join(" or ", missing)));
    }
    return header;
  }

  private void add(CsvRecord record, Header header, ViewRows rows) {
    long line = record.getStartingLineNumber();
    if (line <= header.line()) {
      return;
    }
    List<String> fields = record.getFields();
    try {
      if (fields.size() != header.names().size()) {
        throw new ViewRows.BadField(
            "it has %d fields and the header has %d"
                .formatted(fields.size(), header.names().size()));
      }
      rows.add(fields);
    } catch (ViewRows.BadField e) {
      boolean holdsNoScan =
          RULE_OR_FOOTER.matcher(String.join("", fields)).matches()
              || names(fields.stream()).equals(header.names());
      if (!holdsNoScan) {
        throw failure("on line %d, %s".formatted(line, e.getMessage()));
      }
    }
  }

  private static Reading reading(ScanView view, Collection<Query> queries) {
    Map<LocalDate, Day> days = new HashMap<>();
    Map<LocalDate, Day.Extent> extents = new HashMap<>();
    // Every later total is at most this one, so none of them can overflow.
    long unused = queries.stream().mapToLong(Query::billedBytes).reduce(0, Math::addExact);
    queries.stream()
        .collect(Collectors.groupingBy(Query::day))
        .forEach((date, ofDay) -> days.put(date, Day.of(date, view, ofDay)));
    days.forEach((date, day) -> extents.put(date, day.extent()));
    List<String> notes = new ArrayList<>();
    if (view == ScanView.SYS) {
      notes.add(
          "An export does not say where it came from. Serverless and RG nodes carry no scan"
              + " charge: for those, pass --price 0.");
    }
    if (queries.stream().map(Query::user).distinct().limit(2).count() < 2) {
      notes.add(
          "The export names at most one user. An ordinary login can see only its own queries, so"
              + " export as a superuser or with SYSLOG ACCESS UNRESTRICTED.");
    }
    return new Reading(extents, date -> Objects.requireNonNull(days.get(date)), notes);
  }

  private static CsvReader.CsvReaderBuilder csv(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false);
  }

  private static List<String> names(Stream<String> fields) {
    return fields
        .map(name -> name.replaceAll("[\"\\uFEFF]", "").strip().replace(' ', '_'))
        .map(name -> name.toLowerCase(Locale.ROOT))
        .toList();
  }

  private SpectrumFailed failure(String why) {
    return new SpectrumFailed("Cannot read %s: %s. %s".formatted(file, why, ADVICE));
  }
}

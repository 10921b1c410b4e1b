package io.tailrace.reports.spectrum;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** A day as gzipped JSON Lines, which Athena and Spectrum read as a table. */
final class DayFile {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .build();

  /** One row of the table: a query's scan of one external table. */
  private record Line(
      String day,
      long queryId,
      String startedAt,
      String userName,
      String tableName,
      String fileFormat,
      String partitioning,
      boolean aborted,
      long scannedBytes,
      long billedBytes,
      BigDecimal costUsd,
      String systemView) {

    Query toQuery() {
      Scan scan =
          new Scan(
              tableName.intern(),
              fileFormat.intern(),
              Scan.Partitioning.valueOf(partitioning.toUpperCase(Locale.ROOT)),
              scannedBytes);
      long started = LocalDateTime.parse(startedAt, Query.TIME).toEpochSecond(ZoneOffset.UTC);
      return new Query(queryId, started, userName.intern(), aborted, List.of(scan));
    }
  }

  private DayFile() {}

  static String name(LocalDate date) {
    return "days/" + date + ".json.gz";
  }

  static byte[] encode(Day day, Tariff tariff) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(file);
        SequenceWriter lines = MAPPER.writer().withRootValueSeparator("\n").writeValues(gzip)) {
      for (Query query : day.queries()) {
        long[] shares = query.billedShares();
        for (int i = 0; i < shares.length; i++) {
          Scan scan = query.scans().get(i);
          lines.write(
              new Line(
                  day.date().toString(),
                  query.id(),
                  Query.TIME.format(query.startTime()),
                  query.user(),
                  scan.table(),
                  scan.format(),
                  scan.partitioning().name().toLowerCase(Locale.ROOT),
                  query.aborted(),
                  scan.bytes(),
                  shares[i],
                  tariff.cost(shares[i]),
                  day.view().name().toLowerCase(Locale.ROOT)));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteArray();
  }

  static Day decode(LocalDate date, byte[] file) throws IOException {
    Map<Long, Query> queries = new HashMap<>();
    ScanView view = ScanView.SVCS;
    try (MappingIterator<Line> lines =
        MAPPER
            .readerFor(Line.class)
            .readValues(new GZIPInputStream(new ByteArrayInputStream(file)))) {
      while (lines.hasNextValue()) {
        Line line = lines.nextValue();
        view = ScanView.valueOf(line.systemView().toUpperCase(Locale.ROOT));
        queries.merge(line.queryId(), line.toQuery(), Query::plus);
      }
    }
    return Day.of(date, view, queries.values());
  }
}

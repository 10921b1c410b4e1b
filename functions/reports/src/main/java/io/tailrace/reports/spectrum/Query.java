package io.tailrace.reports.spectrum;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * One query, which is what Spectrum bills.
 *
 * @param started when its first scan began, in epoch seconds. It belongs to that UTC day.
 * @param scans in {@link Scan#ORDER}
 */
record Query(long id, long started, String user, boolean aborted, List<Scan> scans) {
  static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /** Adds further rows of the same query. */
  Query plus(Query rest) {
    List<Scan> all = new ArrayList<>(scans);
    for (Scan scan : rest.scans) {
      int place = Collections.binarySearch(all, scan, Scan.ORDER);
      if (place >= 0) {
        all.set(place, all.get(place).plus(scan));
      } else {
        all.add(-place - 1, scan);
      }
    }
    return new Query(
        id, Math.min(started, rest.started), user, aborted || rest.aborted, List.copyOf(all));
  }

  LocalDate day() {
    return startTime().toLocalDate();
  }

  LocalDateTime startTime() {
    return LocalDateTime.ofEpochSecond(started, 0, ZoneOffset.UTC);
  }

  long scannedBytes() {
    long bytes = 0;
    for (Scan scan : scans) {
      bytes = Math.addExact(bytes, scan.bytes());
    }
    return bytes;
  }

  long billedBytes() {
    return Tariff.billed(scannedBytes());
  }

  /** The billed bytes shared between the scans by their size, adding up exactly. */
  long[] billedShares() {
    long[] shares = new long[scans.size()];
    long scanned = scannedBytes();
    long billed = billedBytes();
    shares[0] = billed;
    for (int i = 1; i < shares.length; i++) {
      shares[i] =
          scanned == 0
              ? billed / shares.length
              : BigInteger.valueOf(billed)
                  .multiply(BigInteger.valueOf(scans.get(i).bytes()))
                  .divide(BigInteger.valueOf(scanned))
                  .longValueExact();
      shares[0] -= shares[i];
    }
    return shares;
  }
}

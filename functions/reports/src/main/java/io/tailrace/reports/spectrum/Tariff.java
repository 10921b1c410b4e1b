package io.tailrace.reports.spectrum;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Spectrum's billing rule. Totals are kept in whole bytes and priced once, so nothing drifts. */
public record Tariff(BigDecimal usdPerTerabyte) {
  public static final Tariff STANDARD = new Tariff(BigDecimal.valueOf(5));
  public static final Tariff FREE = new Tariff(BigDecimal.ZERO);

  static final long MEGABYTE = 1L << 20;
  static final long MINIMUM = 10 * MEGABYTE;

  private static final BigDecimal TERABYTE = BigDecimal.valueOf(1L << 40);
  private static final int DECIMALS = 10;

  static long roundedUp(long scannedBytes) {
    return Math.addExact(scannedBytes, MEGABYTE - 1) / MEGABYTE * MEGABYTE;
  }

  /** What one query is billed as, given all that it scanned. */
  static long billed(long scannedBytes) {
    return Math.max(roundedUp(scannedBytes), MINIMUM);
  }

  BigDecimal cost(long billedBytes) {
    return cost(BigDecimal.valueOf(billedBytes));
  }

  BigDecimal cost(BigDecimal billedBytes) {
    return billedBytes
        .multiply(usdPerTerabyte)
        .divide(TERABYTE, DECIMALS, RoundingMode.HALF_UP)
        .stripTrailingZeros();
  }
}

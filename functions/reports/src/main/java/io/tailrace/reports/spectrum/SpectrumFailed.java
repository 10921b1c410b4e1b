package io.tailrace.reports.spectrum;

/** The scans could not be read or kept. The message says where, why and what to do. */
public final class SpectrumFailed extends RuntimeException {
  public SpectrumFailed(String message) {
    super(message);
  }
}

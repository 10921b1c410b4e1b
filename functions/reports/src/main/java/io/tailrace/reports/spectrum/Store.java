package io.tailrace.reports.spectrum;

import java.util.Optional;

/** Files under one root. Each is replaced whole or not at all, and trouble is a SpectrumFailed. */
public interface Store {
  /** Empty only when the file surely does not exist. */
  Optional<byte[]> read(String name);

  void write(String name, String mediaType, byte[] content);

  /** Where the file is, for messages. */
  String locate(String name);
}

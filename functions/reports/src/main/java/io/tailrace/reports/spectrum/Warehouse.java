package io.tailrace.reports.spectrum;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs SQL on Redshift. */
public interface Warehouse {
  /**
   * Hands over each row as text, with an empty string for NULL.
   *
   * @param parameters the values of each {@code :name} in the statement
   * @throws SpectrumFailed if the statement does not finish
   */
  void query(String sql, Map<String, String> parameters, Consumer<List<String>> each);
}

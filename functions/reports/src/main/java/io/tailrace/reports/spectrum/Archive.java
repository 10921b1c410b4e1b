package io.tailrace.reports.spectrum;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.reports.html.Publication;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/** The days that the views have since forgotten. A day's record only ever gains. */
public final class Archive {
  private final Store store;

  public Archive(Store store) {
    this.store = store;
  }

  /**
   * Adds what the reading has and the archive lacks, oldest first, since that is forgotten next.
   *
   * @return the days whose files changed
   */
  public List<LocalDate> update(Reading reading, Tariff tariff) {
    List<LocalDate> changed = new ArrayList<>();
    for (Map.Entry<LocalDate, Day.Extent> seen : reading.extents().entrySet()) {
      LocalDate date = seen.getKey();
      Optional<Day> kept = read(date);
      if (kept.map(Day::extent).equals(Optional.of(seen.getValue()))) {
        continue;
      }
      Day whole = reading.day(date);
      Day fresh = read(date.minusDays(1)).map(whole::withoutQueriesOf).orElse(whole);
      Day merged = kept.map(day -> day.mergedWith(fresh)).orElse(fresh);
      if (!kept.map(Day::queries).equals(Optional.of(merged.queries()))) {
        store.write(DayFile.name(date), "application/gzip", DayFile.encode(merged, tariff));
        changed.add(date);
      }
    }
    return changed;
  }

  /** Saves a month's report in each format for programs and browsers, where it has changed. */
  public void publish(YearMonth month, CostReport report) {
    Publication publication = report.publication();
    publish(month + ".html", "text/html", publication.html());
    publish(month + ".json", "application/json", publication.json());
    publish(month + ".csv", "text/csv", publication.csv());
  }

  private void publish(String fileName, String mediaType, String text) {
    String name = "reports/" + fileName;
    byte[] content = text.getBytes(UTF_8);
    if (!Arrays.equals(content, store.read(name).orElse(null))) {
      store.write(name, mediaType + "; charset=utf-8", content);
    }
  }

  Optional<Day> read(LocalDate date) {
    String name = DayFile.name(date);
    Optional<byte[]> file = store.read(name);
    try {
      return file.isEmpty() ? Optional.empty() : Optional.of(DayFile.decode(date, file.get()));
    } catch (IOException | JacksonException | IllegalArgumentException | DateTimeException e) {
      throw new SpectrumFailed(
          "Cannot read %s: it is damaged, and was left as it is. Restore it, or move it away."
              .formatted(store.locate(name)));
    }
  }
}

package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Contender;
import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.Figures;
import java.util.ArrayList;
import java.util.List;

/** Sinks that take turns on streams of changes. Its figures are changes a second. */
final class Race {
  private final int untimedRounds;
  private final int rounds;
  private final List<Entrant> entrants = new ArrayList<>();

  private record Entrant(String name, Supply supply, Sink sink, Work check) {}

  Race(int untimedRounds, int rounds) {
    this.untimedRounds = untimedRounds;
    this.rounds = rounds;
  }

  Supply supply(Traffic traffic) {
    return new Supply(traffic, untimedRounds + rounds);
  }

  /** Entrants that share a supply get the very same batches. */
  void enter(String name, Supply supply, Sink sink, Work check) {
    entrants.add(new Entrant(name, supply, sink, check));
  }

  Figures run() throws Exception {
    for (Supply supply : entrants.stream().map(Entrant::supply).distinct().toList()) {
      for (var load = supply.load(); load.hasNext(); ) {
        Supply.Input input = load.next();
        for (Entrant entrant : entrants) {
          if (entrant.supply().equals(supply)) {
            entrant.sink().prepare(input).run();
          }
        }
      }
    }
    Figures figures =
        Contender.alternate(entrants.stream().map(Race::contender).toList(), untimedRounds, rounds);
    for (Entrant entrant : entrants) {
      try {
        entrant.check().run();
      } catch (IllegalStateException e) {
        throw new IllegalStateException(entrant.name() + ": " + e.getMessage(), e);
      }
    }
    Supply.Input last = entrants.get(0).supply().round(untimedRounds + rounds - 1);
    return figures.add(Figures.BATCH, last.changesInEvent());
  }

  private static Contender contender(Entrant entrant) {
    return new Contender(
        entrant.name(),
        round -> {
          Supply.Input input = entrant.supply().round(round);
          return input.changes().size() / Contender.seconds(entrant.sink().prepare(input));
        });
  }
}

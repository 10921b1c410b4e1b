package io.tailrace.benchmark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one scenario measured on one database: a value for each round, by the figure's name. */
public record Figures(Map<String, List<Double>> samples) {
  public static final String TAILRACE = "Tailrace";
  public static final String BASELINE = "baseline";
  public static final String BATCH = "changes in a batch";

  public Figures() {
    this(new LinkedHashMap<>());
  }

  /** The name of the same figure for the last release. */
  public static String released(String name) {
    return name + ", last release";
  }

  public Figures add(String name, double value) {
    samples.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
    return this;
  }

  public boolean has(String name) {
    return samples.containsKey(name);
  }

  public double[] sorted(String name) {
    return samples.getOrDefault(name, List.of()).stream().mapToDouble(x -> x).sorted().toArray();
  }

  public double median(String name) {
    double[] sorted = sorted(name);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public double ratio(String name, String other) {
    return median(name) / median(other);
  }
}

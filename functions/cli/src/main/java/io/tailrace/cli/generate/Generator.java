package io.tailrace.cli.generate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/**
 * Writes a workload as files. The parts are cut by record count alone, so the bytes are the same
 * for any number of threads.
 */
public record Generator(FakeTable table, Workload workload, DebeziumSource source, int threads) {
  public static final String RULES_FILE = "rules.yaml";
  public static final String DATA_FOLDER = "data";
  public static final String REGISTRY_FOLDER = "registry";

  /** The kinds of file. Plain CSV holds the load alone. */
  public enum Format {
    CSV,
    DMS_CSV,
    DMS_PARQUET,
    DEBEZIUM,
    DEBEZIUM_AVRO,
    AVRO
  }

  /**
   * Fills {@link #DATA_FOLDER} and writes {@link #RULES_FILE} beside it.
   *
   * @param progress is told how many more records are done
   */
  public void write(Format format, Path folder, LongConsumer progress) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      Path data = Files.createDirectories(folder.resolve(DATA_FOLDER));
      Files.writeString(folder.resolve(RULES_FILE), rules(format));
      DebeziumTopic topic = new DebeziumTopic(table, source, workload.rows());
      AvroEncoder avro =
          new AvroEncoder(new RegistryFolder(folder.resolve(REGISTRY_FOLDER))::register);
      Output output =
          switch (format) {
            case CSV -> CsvOutput.plain(table, data);
            case DMS_CSV -> CsvOutput.dms(table, DmsFolder.create(data, table));
            case DMS_PARQUET -> new ParquetOutput(table, DmsFolder.create(data, table));
            case DEBEZIUM -> new EventOutput(topic, UnaryOperator.identity(), data);
            case DEBEZIUM_AVRO -> new EventOutput(topic, avro::framed, data);
            case AVRO -> new AvroOutput(topic, avro, workload.rows(), data);
          };
      writeParts(workload.rows(), workload::loadBetween, output, pool, progress);
      writeParts(workload.changes(), workload::changesBetween, output, pool, progress);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to " + folder, e);
    } finally {
      pool.shutdownNow();
    }
  }

  private String rules(Format format) {
    return table.rules(format == Format.CSV ? table.name() : table.schema() + "." + table.name());
  }

  private void writeParts(
      long count,
      BiFunction<Long, Long, List<RowEvent>> events,
      Output output,
      ExecutorService pool,
      LongConsumer progress)
      throws IOException {
    Queue<Future<Output.InOrder>> started = new ArrayDeque<>();
    for (long next = 0; next < count; next += output.recordsPerPart()) {
      long from = next;
      long to = Math.min(count, from + output.recordsPerPart());
      started.add(
          pool.submit(
              () -> {
                Output.InOrder rest = output.write(events.apply(from, to));
                return () -> {
                  rest.run();
                  progress.accept(to - from);
                };
              }));
      if (started.size() > 2 * threads) {
        finish(started.remove());
      }
    }
    for (Future<Output.InOrder> part : started) {
      finish(part);
    }
  }

  private static void finish(Future<Output.InOrder> part) throws IOException {
    try {
      part.get().run();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}

package io.tailrace.cli;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.Generator;
import io.tailrace.cli.generate.Generator.Format;
import io.tailrace.cli.generate.Orders;
import io.tailrace.cli.generate.Workload;
import io.tailrace.config.InvalidSetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "generate",
    description = "Write seeded fake orders as CSV, DMS files, Debezium events or Avro.",
    showDefaultValues = true)
final class GenerateCommand implements Callable<Integer> {
  @Mixin private Terminal terminal;

  @Parameters(paramLabel = "FOLDER", description = "A new or empty folder.")
  private Path folder;

  @Option(
      names = "--format",
      defaultValue = "csv",
      paramLabel = "FORMAT",
      converter = FormatName.class,
      description = "csv, dms-csv, dms-parquet, debezium, debezium-avro or avro.")
  private Format format;

  @Option(names = "--rows", defaultValue = "10000", paramLabel = "N", description = "Rows to load.")
  private long rows;

  @Option(
      names = "--changes",
      defaultValue = "0",
      paramLabel = "N",
      description = "Inserts, updates and deletes (60:30:10) after the load. Not for plain CSV.")
  private long changes;

  @Option(
      names = "--seed",
      defaultValue = "1",
      paramLabel = "N",
      description = "The same seed gives the same data.")
  private long seed;

  @Option(
      names = "--source",
      defaultValue = "mysql",
      paramLabel = "DATABASE",
      description = "Whose Debezium connector to imitate: mysql or postgres.")
  private DebeziumSource source;

  @Override
  public Integer call() throws IOException {
    if (rows < 0 || changes < 0) {
      throw new InvalidSetting("--rows and --changes cannot be negative.");
    }
    if (format == Format.CSV && changes > 0) {
      throw new InvalidSetting("Plain CSV cannot hold changes. Add --format dms-csv.");
    }
    if (Files.exists(folder) && !(Files.isDirectory(folder) && PathUtils.isEmpty(folder))) {
      throw new InvalidSetting(folder + " is in use. Name a new or empty folder.");
    }
    Workload workload = new Workload(seed, rows, changes, Workload.Mix.USUAL);
    try (ProgressBar progress = terminal.progress("generate", rows + changes).build()) {
      new Generator(
              Orders.table(seed), workload, source, Runtime.getRuntime().availableProcessors())
          .write(format, folder, progress::stepBy);
    }
    terminal
        .out()
        .printf(
            Locale.ROOT,
            "Wrote %,d rows and %,d changes. To apply them:%n  %stailrace apply %s --rules %s%n",
            rows,
            changes,
            format == Format.DEBEZIUM_AVRO
                ? SchemaRegistries.URL + "=file:" + folder.resolve(Generator.REGISTRY_FOLDER) + " "
                : "",
            folder.resolve(Generator.DATA_FOLDER),
            folder.resolve(Generator.RULES_FILE));
    return ExitStatus.OK;
  }

  static final class FormatName implements ITypeConverter<Format> {
    @Override
    public Format convert(String name) {
      try {
        return Format.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(
            "use csv, dms-csv, dms-parquet, debezium, debezium-avro or avro.");
      }
    }
  }
}

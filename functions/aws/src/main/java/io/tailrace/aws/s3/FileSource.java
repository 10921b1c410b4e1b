package io.tailrace.aws.s3;

import static java.util.Comparator.comparing;

import io.tailrace.aws.AwsClients;
import io.tailrace.aws.S3Listing;
import io.tailrace.aws.S3Location;
import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.decode.dms.FileName;
import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.decode.file.FileStore;
import io.tailrace.model.DecodeContext;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.databasemigration.DatabaseMigrationClient;
import software.amazon.awssdk.services.s3.S3Client;
import tools.jackson.databind.JsonNode;

/** Finds data files on disk and in S3, and reads them. AWS clients are made only when needed. */
public final class FileSource implements AutoCloseable {
  /** Folder markers, hidden files, the notes of other tools, and what is kept beside data. */
  private static final Pattern NOT_DATA =
      Pattern.compile(
          "(?is)(.*/)?(|\\.[^/]*|_SUCCESS|_metadata|[^/]*\\.(md|ya?ml|sql|properties|crc|tmp))");

  private final Settings settings;
  private final Rules rules;

  private @Nullable S3Client s3;
  private @Nullable FileDecoder decoder;

  public FileSource(Settings settings, Rules rules) {

    this.settings = settings;
    this.rules = rules;
  }

  /** The data files of a file name, a folder or an S3 key or prefix: loads first, then by time. */
  public List<DataFile> list(String input) {
    record Named(DataFile file, FileName name) {}
    List<DataFile> files =
        (S3Location.isUri(input) ? listObjects(S3Location.parse(input)) : listFiles(Path.of(input)))
            .map(file -> new Named(file, FileName.parse(file.location(), rules, DmsOptions.NONE)))
            .sorted(
                comparing((Named it) -> it.name().kind())
                    .thenComparing(it -> it.name().counter())
                    .thenComparing(it -> it.file().location()))
            .map(Named::file)
            .toList();
    if (files.isEmpty()) {
      throw new InvalidSetting("There is no data file at %s.".formatted(input));
    }
    return files;
  }

  /** Reads the objects that an event announces. */
  public void readEvent(JsonNode event, DecodeContext sink) {
    for (S3ObjectEvent notice : S3ObjectEvent.allIn(event)) {
      if (isData(notice)) {
        List<DataFile> found = find(notice);
        if (found.isEmpty()) {
          reportGone(notice, sink);
        }
        for (DataFile file : found) {
          reportIfOverwritten(notice.narrowedTo(file, found), file, sink);
          read(file, sink);
        }
      }
    }
  }

  public void reportGone(S3ObjectEvent notice, DecodeContext sink) {
    decoder().missingFiles().vanished(notice.toString(), sink);
  }

  public void reportIfOverwritten(S3ObjectEvent notice, DataFile file, DecodeContext sink) {
    if (!notice.announces(file)) {
      decoder().missingFiles().overwritten(file.location(), notice.eTag(), sink);
    }
  }

  /** The object of this key, else those in this folder, else those that start with the prefix. */
  public Stream<DataFile> listObjects(S3Location prefix) {
    String key = prefix.key();
    if (key.isEmpty() || key.endsWith("/")) {
      return objectsUnder(prefix);
    }
    S3Location folder = prefix.resolve("");
    return S3File.find(s3(), prefix, null)
        .map(Stream::of)
        .orElseGet(() -> objectsUnder(objectsUnder(folder).iterator().hasNext() ? folder : prefix));
  }

  public void read(DataFile file, DecodeContext sink) {
    decoder().read(file, sink);
  }

  public static boolean isData(S3ObjectEvent notice) {
    return !NOT_DATA.matcher(notice.keys().get(0)).matches();
  }

  /**
   * The object under each reading of the key. Without a version, that is what the key holds now,
   * even if it was overwritten since. A version belongs to one key alone.
   */
  public List<DataFile> find(S3ObjectEvent notice) {
    return notice.keys().stream()
        .map(key -> S3File.find(s3(), new S3Location(notice.bucket(), key), notice.versionId()))
        .flatMap(Optional::stream)
        .limit(notice.versionId() == null ? notice.keys().size() : 1)
        .toList();
  }

  public FileDecoder decoder() {
    if (decoder == null) {
      DmsOptions endpoint =
          settings.optional(EndpointOptions.SETTING).map(this::endpoint).orElse(DmsOptions.NONE);
      decoder = new FileDecoder(rules, endpoint, this::locate, new SchemaRegistries(settings));
    }
    return decoder;
  }

  private DmsOptions endpoint(String arn) {
    try (DatabaseMigrationClient dms = new AwsClients(settings).dms()) {
      return EndpointOptions.fetch(dms, arn);
    }
  }

  private Optional<DataFile> locate(String location) {
    return S3Location.isUri(location)
        ? S3File.find(s3(), S3Location.parse(location), null)
        : FileStore.DISK.find(location);
  }

  private Stream<DataFile> objectsUnder(S3Location prefix) {
    return S3Listing.of(s3(), prefix, e -> S3File.unavailable(prefix, e))
        .filter(object -> !NOT_DATA.matcher(object.key()).matches())
        .map(
            object ->
                new S3File(
                    s3(),
                    new S3Location(prefix.bucket(), object.key()),
                    null,
                    object.eTag(),
                    object.size(),
                    object.lastModified()));
  }

  private static Stream<DataFile> listFiles(Path start) {
    if (!Files.isDirectory(start)) {
      return Stream.of(start).filter(Files::isRegularFile).map(DataFile::of);
    }
    try (Stream<Path> paths = Files.walk(start, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(path -> Files.isRegularFile(path) && !NOT_DATA.matcher(path.toString()).matches())
          .filter(path -> !("/" + start.relativize(path)).contains("/."))
          .map(DataFile::of)
          .toList()
          .stream();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + start, e);
    }
  }

  private S3Client s3() {
    if (s3 == null) {
      s3 = new AwsClients(settings).s3();
    }
    return s3;
  }

  @Override
  public void close() {
    if (s3 != null) {
      s3.close();
      s3 = null;
    }
  }
}

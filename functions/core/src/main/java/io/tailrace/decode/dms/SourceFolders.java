package io.tailrace.decode.dms;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Keeps the files of two DMS tasks apart, which nothing but their folders tells apart. A table
 * takes files from one folder, unless the rules name each folder as a server or merge them.
 */
final class SourceFolders {
  /**
   * The folder that fills a table.
   *
   * @param witnesses its first load file and its latest file, by which a copy of it is recognised
   * @param inherited whether it filled the table before folders were recorded, and so with no
   *     server
   */
  record Home(String folder, List<Witness> witnesses, boolean inherited) {}

  /** A file's path below its folder, and the {@link FileStamp#sample} of its content. */
  record Witness(String path, String sample) {}

  private final Rules rules;
  private final DmsOptions endpoint;
  private final DecodeContext sink;
  private final Notes notes;
  private final Function<String, Optional<FileStamp>> store;

  SourceFolders(
      Rules rules,
      DmsOptions endpoint,
      DecodeContext sink,
      Function<String, Optional<FileStamp>> store) {
    this.rules = rules;
    this.endpoint = endpoint;
    this.sink = sink;
    this.store = store;
    notes = new Notes(sink.checkpoints());
  }

  /** The table with the end of its folder's path as its server, if a rule's pattern asks for it. */
  static SourceTable namedByPattern(SourceTable table, FileName name, Rules rules) {
    TableRule unnamed = rules.forTable(table);
    return servers(name).stream()
        .map(server -> withServer(table, server))
        .filter(named -> !rules.forTable(named).equals(unnamed))
        .findFirst()
        .orElse(table);
  }

  /**
   * The source that a table's rows in this file belong to.
   *
   * @throws UnreadableFile if another folder fills that table
   */
  SourceTable admit(SourceTable unnamed, FileName name, FileStamp file) {
    SourceTable table = named(unnamed, name);
    TableRule rule = rules.forTable(table);
    if (Boolean.TRUE.equals(rule.dms().mergeFolders())) {
      return table;
    }
    // Without a destination, a source with a server would share the table of one without.
    SourceTable owner =
        rule.routes().stream().allMatch(route -> route.destination() != null) ? table : unnamed;
    Optional<Home> home = home(owner);
    if (name.kind() == Kind.TRANSACTIONS) {
      if (home.isPresent() && !isUnder(name, home.get()) && isCopied(owner)) {
        throw refusal(unnamed, name, home.get());
      }
      String note = "dms-transactions-folder " + Notes.name(owner);
      // Files that moved together with their table's folder need no proof of their own.
      Optional<Home> own =
          notes
              .read(note, Home.class)
              .filter(
                  it ->
                      home.isEmpty() || (it.folder() + "/").startsWith(home.get().folder() + "/"));
      claim(note, own, owner, name, file);
    } else {
      claim(homeName(owner), home, owner, name, file);
    }
    return table;
  }

  private SourceTable named(SourceTable unnamed, FileName name) {
    SourceTable table = namedByPattern(unnamed, name, rules);
    List<String> servers = servers(name);
    if (!table.equals(unnamed) || servers.isEmpty() || !usesServer(rules.forTable(unnamed))) {
      return table;
    }
    boolean keepsItsName =
        home(unnamed).filter(home -> home.inherited() && isUnder(name, home)).isPresent();
    return keepsItsName ? unnamed : withServer(unnamed, servers.get(0));
  }

  private void claim(
      String note, Optional<Home> known, SourceTable owner, FileName name, FileStamp file) {
    Home home = known.orElse(new Home(name.folder(), List.of(), false));
    Witness witness = new Witness(file.location().substring(name.folder().length()), file.sample());
    if (!home.folder().equals(name.folder())) {
      boolean homeIsInS3 = home.folder().startsWith(FileName.S3);
      boolean mayBeCopy = !homeIsInS3 || !name.folder().startsWith(FileName.S3);
      if (!isCopied(owner)) {
        home = new Home(name.folder(), List.of(), false);
      } else if (mayBeCopy && isSuccessor(name.folder(), home)) {
        if (homeIsInS3) {
          return;
        }
      } else if (mayBeCopy
          && (home.witnesses().contains(witness)
              || (!homeIsInS3 && holds(home.folder(), witness)))) {
        return;
      } else {
        throw refusal(owner, name, home);
      }
    }
    Home updated = new Home(name.folder(), witnesses(home, witness, name), home.inherited());
    // A line that is replayed has no file to vouch for its folder.
    if (!file.sample().isEmpty() && !known.equals(Optional.of(updated))) {
      notes.write(note, updated);
    }
  }

  /** Whether the folder holds what the table has had, so that its files go on from there. */
  private boolean isSuccessor(String folder, Home home) {
    return home.witnesses().isEmpty()
        ? !home.folder().startsWith(FileName.S3)
        : home.witnesses().stream().allMatch(witness -> holds(folder, witness));
  }

  private static List<Witness> witnesses(Home home, Witness latest, FileName name) {
    List<Witness> known = home.witnesses();
    if (known.contains(latest)) {
      return known;
    }
    boolean startsLoad = name.kind() == Kind.LOAD && name.number() == 1;
    return startsLoad || known.isEmpty() || known.get(0).path().equals(latest.path())
        ? List.of(latest)
        : List.of(known.get(0), latest);
  }

  private boolean holds(String folder, Witness witness) {
    return store
        .apply(folder + witness.path())
        .filter(file -> file.sample().equals(witness.sample()))
        .isPresent();
  }

  private boolean isCopied(SourceTable table) {
    return sink.sourceSchemas().isCopied(table);
  }

  private Optional<Home> home(SourceTable table) {
    return notes.read(homeName(table), Home.class).or(() -> inheritedHome(table));
  }

  /** The folder of the newest file that the table's load history names. */
  private Optional<Home> inheritedHome(SourceTable table) {
    Optional<FileStamp> load = LoadHistory.newestFirstFile(notes, table);
    List<Witness> witnesses =
        load.stream()
            .map(
                file ->
                    new Witness(
                        file.location().substring(folderOf(file.location()).length()),
                        file.sample()))
            .toList();
    return LoadHistory.newestChangesLocation(notes, table)
        .or(() -> load.map(FileStamp::location))
        .map(location -> new Home(folderOf(location), witnesses, true));
  }

  private String folderOf(String location) {
    return FileName.parse(location, rules, endpoint).folder();
  }

  private static String homeName(SourceTable table) {
    return "dms-folder " + Notes.name(table);
  }

  /** DMS writes files of transactions somewhere below the folder of the tables. */
  private static boolean isUnder(FileName name, Home home) {
    return name.folder().equals(home.folder())
        || (name.kind() == Kind.TRANSACTIONS && name.folder().startsWith(home.folder() + "/"));
  }

  /** The last name of the task's folder, then its last two names, and so on. */
  private static List<String> servers(FileName name) {
    String folder =
        name.kind() == Kind.TRANSACTIONS ? FileName.above(name.folder(), 0) : name.folder();
    List<String> servers = new ArrayList<>();
    String path = "/" + folder.replaceFirst("^(s3://|/)", "");
    for (int slash = path.lastIndexOf('/');
        slash >= 0 && path.length() > 1;
        slash = path.lastIndexOf('/', slash - 1)) {
      servers.add(path.substring(slash + 1));
    }
    return servers;
  }

  private static boolean usesServer(TableRule rule) {
    return Stream.concat(
            Stream.of(rule.origin()), rule.routes().stream().map(TableRule.Route::destination))
        .anyMatch(template -> template != null && template.contains("{server}"));
  }

  private static SourceTable withServer(SourceTable table, String server) {
    return new SourceTable(server, "", table.schema(), table.name());
  }

  private static UnreadableFile refusal(SourceTable table, FileName name, Home home) {
    String server =
        servers(name).stream()
            .filter(it -> !(home.folder() + "/").contains("/" + it + "/"))
            .findFirst()
            .orElse("FOLDER");
    return new UnreadableFile(
        Reason.NEEDS_RULE,
        """
        %1$s is filled from %2$s/, and this file lies under %3$s/, so it may be another \
        source's. If both folders are one source, add `dms: {merge_folders: true}` to the \
        table's rule. If not, put a copy of that rule above it, starting as below. Then run \
        `tailrace replay`:
        tables:
          - source: "%4$s.%1$s"
            destination: ANOTHER_TABLE"""
            .formatted(table, home.folder(), name.folder(), server));
  }
}

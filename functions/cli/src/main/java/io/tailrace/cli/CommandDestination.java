package io.tailrace.cli;

import io.tailrace.aws.Connectors;
import io.tailrace.aws.SecrecySettings;
import io.tailrace.aws.SettingFiles;
import io.tailrace.aws.s3.RecordReplayer;
import io.tailrace.cli.embedded.EmbeddedDatabase;
import io.tailrace.config.Settings;
import io.tailrace.engine.Engine;
import io.tailrace.rules.Rules;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The database that a command works on. The embedded one starts only when it is first needed. */
public final class CommandDestination implements AutoCloseable {
  private final Map<String, String> environment;
  private final Path stateFolder;
  private final Rules rules;
  private @Nullable EmbeddedDatabase embedded;
  private @Nullable Engine engine;

  CommandDestination(Map<String, String> environment, Path stateFolder) {
    this.environment = new HashMap<>(environment);
    this.stateFolder = stateFolder;
    Settings given = new Settings(environment);
    rules = new SettingFiles(given).rules();
    if (given.optional(SecrecySettings.VAULT).isEmpty()) {
      this.environment.put(SecrecySettings.VAULT, stateFolder.resolve("vault").toString());
    }
  }

  public Rules rules() {
    return rules;
  }

  /** The settings with which a handler would write to this destination. */
  public Settings settings() {
    Settings given = new Settings(environment);
    if (!new Connectors(given).hasDestination()) {
      embedded = EmbeddedDatabase.open(stateFolder, given);
      environment.put(Connectors.DESTINATION_URL, embedded.url());
    }
    return new Settings(environment);
  }

  public Connector connector() {
    return new Connectors(settings()).destination();
  }

  public Engine engine() {
    if (engine == null) {
      engine =
          new Engine(new JdbcDestination(connector()), rules, SecrecySettings.read(settings()));
      engine.replayWith(new RecordReplayer(settings(), rules));
    }
    return engine;
  }

  /** Whether an option or a setting names it. */
  boolean isGiven() {
    return embedded == null && new Connectors(new Settings(environment)).hasDestination();
  }

  boolean isEmbedded() {
    return embedded != null;
  }

  @Override
  public void close() {
    if (engine != null) {
      engine.close();
    }
    if (embedded != null) {
      embedded.close();
    }
  }
}

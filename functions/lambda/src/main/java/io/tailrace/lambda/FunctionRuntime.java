package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import io.tailrace.aws.Connectors;
import io.tailrace.aws.SecrecySettings;
import io.tailrace.aws.SettingFiles;
import io.tailrace.config.Settings;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Replayer;
import io.tailrace.engine.Report;
import io.tailrace.model.DecodeContext;
import io.tailrace.rules.Rules;
import io.tailrace.sql.JdbcDestination;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Function;
import org.crac.Core;
import org.crac.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What the handlers that write to the destination share: an engine that outlives the invocation,
 * its deadline and its log line.
 *
 * <p>Rules, secrets and the connection are fetched on first use. A SnapStart snapshot therefore
 * holds none of them, and only classes and compiled code are copied into each clone.
 */
public final class FunctionRuntime implements Resource, AutoCloseable {
  /** Time to roll back and report a failure before Lambda kills the function. */
  private static final Duration LONGEST_MARGIN = Duration.ofSeconds(5);

  private static final int MARGIN_SHARE = 5;

  private final Settings settings;
  private final Consumer<String> log;
  private @Nullable Engine engine;
  private @Nullable Function<Rules, Replayer> replayers;

  public FunctionRuntime(Settings settings) {
    this(settings, HandlerOutput::log);
  }

  public FunctionRuntime(Settings settings, Consumer<String> log) {
    this.settings = settings;
    this.log = log;
    // Hooks are held weakly, and the handler keeps this one alive.
    Core.getGlobalContext().register(this);
  }

  /** The runtime client reports 0 ms when it was given no deadline. */
  public static Deadline deadline(@Nullable Context context) {
    if (context == null || context.getRemainingTimeInMillis() <= 0) {
      return Deadline.NONE;
    }
    long remaining = context.getRemainingTimeInMillis();
    long margin = Math.min(remaining / MARGIN_SHARE, LONGEST_MARGIN.toMillis());
    return Deadline.after(Duration.ofMillis(remaining - margin));
  }

  public synchronized Engine engine() {
    if (engine == null) {
      Rules rules = new SettingFiles(settings).rules();
      engine =
          new Engine(
              new JdbcDestination(new Connectors(settings).destination()),
              rules,
              SecrecySettings.read(settings).checkedFor(rules));
      if (replayers != null) {
        engine.replayWith(replayers.apply(rules));
      }
    }
    return engine;
  }

  /** Says how the function reads its set-aside records again. That must come before first use. */
  synchronized void replayWith(Function<Rules, Replayer> made) {
    replayers = made;
  }

  public Settings settings() {
    return settings;
  }

  public Rules rules() {
    return engine().rules();
  }

  /** Commits all that the decoder emits, or throws. Threads that share a handler take turns. */
  public synchronized Report deliver(@Nullable Context context, Consumer<DecodeContext> decoder) {
    Report report = engine().deliver(deadline(context), decoder);
    String function = HandlerOutput.functionName(settings);
    log.accept(ReportLine.of(report, function, Instant.now()).toString());
    return report;
  }

  @Override
  public void beforeCheckpoint(org.crac.Context<? extends Resource> context) {
    close();
    log.accept("Loaded %d classes before the snapshot.".formatted(ClassPreloader.load()));
    log.accept(WarmUp.run());
  }

  @Override
  public void afterRestore(org.crac.Context<? extends Resource> context) {
    // Connecting here would fail the restore whenever the database is slow or down.
  }

  @Override
  public synchronized void close() {
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }
}

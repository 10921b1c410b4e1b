package io.tailrace.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.chain.Shop.Alteration;
import io.tailrace.system.CopyCommands;
import io.tailrace.system.CopyJudge;
import io.tailrace.system.PrivateServer;
import io.tailrace.system.SourceConnector;
import io.tailrace.system.SqlClient;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A source, Debezium, Kafka, the packaged jar under the runtime interface client, and the other
 * database, with each part broken in turn under a write load and migrations. The first half runs
 * without the scheduled repair, which would hide the stream's mistakes.
 *
 * <p>{@code -Dtailrace.chain.kills=200} gives the long mode; half of the kills fall in each
 * direction. {@code -Dtailrace.chain.avro} names the source whose records are Avro.
 */
class ChainIT {
  private static final int KILLS_IN_EACH_HALF = Integer.getInteger("tailrace.chain.kills", 24) / 4;
  private static final int KILLS_BETWEEN_OTHER_FAULTS = Math.max(2, KILLS_IN_EACH_HALF / 10);
  private static final String AVRO_SOURCE = System.getProperty("tailrace.chain.avro", "mysql");
  private static final String COPY = "replica";

  @AutoClose private static PrivateServer mysql;
  @AutoClose private static PrivateServer postgres;

  @TempDir Path folder;

  private final Chain chain = new Chain();
  private final List<Loop.Step> faults = new ArrayList<>();
  private PrivateServer source;
  private PrivateServer destination;
  private Shop shop;

  @BeforeAll
  static void startServers() throws Exception {
    mysql = new PrivateServer(Server.MYSQL);
    postgres = new PrivateServer(Server.POSTGRES);
  }

  @Test
  void mysqlEndsEqualInPostgres() throws Exception {
    replicate(mysql, postgres);
  }

  @Test
  void postgresEndsEqualInMysql() throws Exception {
    replicate(postgres, mysql);
  }

  private void replicate(PrivateServer from, PrivateServer to) throws Exception {
    source = from;
    destination = to;
    shop = new Shop(source);
    destination.create(COPY);
    faults.add(chain::crashConnector);
    faults.add(destination::crashAndRestart);
    try (RegistryStub registry = new RegistryStub();
        chain) {
      Map<String, String> connectorSettings = new HashMap<>();
      Map<String, String> functionSettings = new HashMap<>();
      functionSettings.put("TAILRACE_DESTINATION_URL", destination.url(COPY));
      if (source.name().equals(AVRO_SOURCE)) {
        connectorSettings.putAll(avroInConfluentFraming(registry));
        functionSettings.put("TAILRACE_SCHEMA_REGISTRY_URL", registry.url());
        faults.add(() -> failRegistry(registry));
      }
      chain.start(source, connectorSettings, functionSettings, folder);

      underLoad(1, () -> breakThings(shop.alterationsShownByEvents(), () -> {}));
      assertEqualTables("from the events alone");

      underLoad(2, this::breakThingsBesideRepair);
      assertEqualTables("with the scheduled repair");
      assertThat(flaggedTables()).isEmpty();
    }
  }

  /** Ends when the copy has had every change. */
  private void underLoad(int half, Loop.Step work) throws Exception {
    try (Shop.Writer one = shop.new Writer(Chain.SEED * 2 + half);
        Shop.Writer other = shop.new Writer(-(Chain.SEED * 2 + half));
        Loop first = chain.watch(one::transact);
        Loop second = chain.watch(other::transact)) {
      work.run();
    }
    shop.touch();
    chain.catchUp();
  }

  /** The repair ends before the load does, so what it gets wrong under load stays wrong. */
  private void breakThingsBesideRepair() throws Exception {
    try (RepairSchedule repair =
        new RepairSchedule(chain, shop.readerUrl(), destination.url(COPY))) {
      breakThings(
          List.of(Alteration.ADD_DEFAULT, Alteration.RENAME, Alteration.RETYPE),
          () -> repair.kills.want(1));
      chain.await("the repair's kills", repair.kills::areAllMade);
      shop.touch();
      chain.catchUp();
      chain.await(
          "the repair of every marked table",
          () -> {
            Thread.sleep(500);
            return flaggedTables().isEmpty();
          });
      System.out.printf("%s, the repair: %s%n", source.name(), repair.kills);
    }
  }

  /**
   * Goes round the alterations and the faults, until each has had a turn and the kills are made.
   */
  private void breakThings(List<Alteration> alterations, Loop.Step afterAlteration)
      throws Exception {
    int goal = chain.kills.made() + KILLS_IN_EACH_HALF;
    int turns = Math.max(alterations.size(), faults.size());
    for (int turn = 0; turn < turns || chain.kills.made() < goal; turn++) {
      shop.alter(alterations.get(turn % alterations.size()));
      afterAlteration.run();
      chain.kill(KILLS_BETWEEN_OTHER_FAULTS);
      faults.get(turn % faults.size()).run();
    }
  }

  /** A function keeps the schemas that it has fetched, so it takes a new one to meet the outage. */
  private void failRegistry(RegistryStub registry) throws Exception {
    // The converter must have registered the present schemas, or the outage would stop it too.
    shop.touch();
    chain.catchUp();
    int failed = chain.failedInvocations();
    registry.failWith(503);
    int asked = registry.requests().size();
    chain.kills.want(1);
    chain.await(
        "an invocation that fails for want of the registry",
        () -> registry.requests().size() > asked && chain.failedInvocations() > failed);
    registry.recover();
    chain.await("a kill", chain.kills::areAllMade);
  }

  private static Map<String, String> avroInConfluentFraming(RegistryStub registry) {
    Map<String, String> settings = new HashMap<>();
    settings.put("schema.name.adjustment.mode", "avro");
    for (String converter : List.of("key.converter", "value.converter")) {
      settings.put(converter, "io.apicurio.registry.utils.converter.AvroConverter");
      String prefix = converter + ".apicurio.registry.";
      settings.put(prefix + "url", registry.url() + "/apis/registry/v2");
      settings.put(prefix + "auto-register", "true");
      settings.put(prefix + "as-confluent", "true");
      settings.put(prefix + "headers.enabled", "false");
      settings.put(prefix + "dereference-schema", "true");
      settings.put(prefix + "check-period-ms", "86400000");
    }
    return settings;
  }

  private Set<String> flaggedTables() throws IOException {
    return new CopyCommands(destination.url(COPY), folder).flaggedTables();
  }

  private void assertEqualTables(String how) throws SQLException {
    System.out.printf("%s to %s, %s: %s%n", source.name(), destination.name(), how, chain);
    try (SqlClient original = new SqlClient(source, SourceConnector.DATABASE);
        SqlClient copy = new SqlClient(destination, COPY)) {
      assertThat(copy.query("SELECT * FROM tailrace_rejected")).as(how).isEmpty();
      CopyJudge judge = new CopyJudge(original, copy);
      List<String> differences = new ArrayList<>();
      for (String table : Shop.TABLES) {
        differences.addAll(judge.rowFaults(table));
        differences.addAll(judge.shapeFaults(table));
      }
      assertThat(differences).as(how).isEmpty();
      assertThat(copy.query("SELECT id FROM orders")).hasSizeGreaterThan(100);
    }
  }
}

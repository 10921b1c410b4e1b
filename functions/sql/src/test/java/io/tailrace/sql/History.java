package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sql.Topic.Connector;
import io.tailrace.testing.KafkaRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.HmacUtils;

/** A random life of one source table: the records that it sends, and a plain model of its rows. */
final class History {
  /** The kinds of table, with the rule's mode for each. */
  enum Kind {
    MIRROR,
    KEYLESS,
    SOFT_DELETE,
    HISTORY,
    CHANGE_LOG
  }

  private static final int PARTITIONS = 3;
  private static final int HOT_KEYS = 6;
  private static final List<String> WIDTHS = List.of("int32", "int64", "string");

  static final byte[] MASK_KEY = "a key for the masks of this test".getBytes(UTF_8);

  /** Half of the histories are PostgreSQL's, the only ones with values that are not sent. */
  private static final List<Connector> OTHER_CONNECTORS =
      List.of(
          Connector.MYSQL,
          Connector.MYSQL,
          Connector.MARIADB,
          Connector.SQL_SERVER,
          Connector.ORACLE,
          Connector.DB2);

  final Kind kind;
  final Connector connector;

  /** Whether each partition's batches arrive in order, which lets a moved key be used again. */
  final boolean partitionsKeepOrder;

  final List<KafkaRecord> records = new ArrayList<>();

  /** Each row is id, v, body and extra. */
  final List<Object[]> rows = new ArrayList<>();

  /** The last values of each key that has no row now. */
  final Map<Integer, Object[]> deleted = new TreeMap<>();

  /** The table's id, v and body after each change, by its time. */
  final Map<Long, List<String>> states = new TreeMap<>();

  /** Each change as its operation and the id and v of its new row. */
  final List<String> changes = new ArrayList<>();

  boolean hasExtra;

  /** Whether a snapshot came over earlier rows or changes. */
  boolean hasNewSnapshot;

  /** Whether a snapshot read only some rows, so that a keyless copy cannot be made equal. */
  boolean hasPartialSnapshot;

  private final Random random;
  private final Topic topic;
  private final Set<Integer> retired = new HashSet<>();
  private final boolean masked;

  /** The source's bodies, by the hashes that the model holds where a rule masks them. */
  private final Map<Object, String> clearBodies = new HashMap<>();

  private boolean inTransaction;
  private int width;
  private int restarts;
  private int sinceFailover;
  private int serial;
  private long lsn = 1_000_000;
  private long time;

  History(String table, Kind kind, boolean masked, Random random) {
    this.masked = masked;
    this.kind = kind;
    this.random = random;
    partitionsKeepOrder = random.nextBoolean();
    topic = new Topic("shop." + table, kind == Kind.KEYLESS ? List.of() : List.of("id"));
    connector =
        random.nextBoolean()
            ? Connector.POSTGRES
            : OTHER_CONNECTORS.get(random.nextInt(OTHER_CONNECTORS.size()));
    // A history table shows the source's times as they are, so its model needs true ones.
    boolean skewed = kind != Kind.HISTORY && random.nextBoolean();
    topic.from(connector).withSnapshotSkew(skewed ? TimeUnit.HOURS.toMillis(8) : 0);
    describe();
    if (random.nextBoolean()) {
      for (int count = 1 + random.nextInt(3); count > 0; count--) {
        add(newRow());
      }
      snapshot(rows);
    }
    insert();
    for (int steps = 10 + random.nextInt(30); steps > 0; steps--) {
      step();
    }
  }

  static String text(Object[] row, int columns) {
    return Arrays.stream(row).limit(columns).map(String::valueOf).collect(Collectors.joining("|"));
  }

  private void step() {
    int roll = random.nextInt(110);
    if (roll < 27 || rows.isEmpty()) {
      insert();
    } else if (roll < 60) {
      update();
    } else if (roll < 74) {
      delete();
    } else if (roll < 86 && kind != Kind.KEYLESS) {
      changeKey();
    } else if (roll >= 86 && roll < 89) {
      List.copyOf(rows).forEach(this::remove);
      inTransaction = false;
      send(next(0).truncate(), "truncate|null|null");
      inTransaction = false;
    } else if (roll >= 89 && roll < 94) {
      alter();
    } else if (roll >= 94 && roll < 98) {
      restartConnector();
    } else if (roll >= 98 && roll < 100) {
      failOver();
    } else if (roll >= 100 && roll < 103) {
      hasNewSnapshot = true;
      snapshotAgain();
    } else if (roll >= 103 && roll < 105) {
      topic.renamed();
      sinceFailover = records.size();
    } else if (roll >= 105) {
      update();
    }
  }

  private void snapshotAgain() {
    List<Object[]> some = rows.subList(0, 1 + random.nextInt(rows.size()));
    switch (random.nextInt(3)) {
      case 0 -> snapshot(rows);
      case 1 -> {
        hasPartialSnapshot |= some.size() < rows.size();
        snapshot(some);
      }
      default -> {
        hasPartialSnapshot = true;
        beginSnapshot();
        some.forEach(row -> read("incremental", row));
      }
    }
  }

  /** Now and then the connector is restarted, and reads the rows again at the same place. */
  private void snapshot(List<Object[]> chosen) {
    beginSnapshot();
    if (random.nextInt(4) == 0) {
      hasNewSnapshot = true;
      readFirst(1 + random.nextInt(chosen.size()), chosen);
      topic.pause(30);
    }
    readFirst(chosen.size(), chosen);
  }

  private void beginSnapshot() {
    inTransaction = false;
    next(0);
    inTransaction = false;
  }

  /** A table's only row is called its last, and never its first. */
  private void readFirst(int count, List<Object[]> chosen) {
    for (int i = 0; i < count; i++) {
      read(i == chosen.size() - 1 ? "last" : i == 0 ? "first" : "true", chosen.get(i));
    }
  }

  private void read(String place, Object[] row) {
    Topic at = topic.onPartition(partition((int) row[0])).again();
    send(at.snapshot(place, sent(row)), "snapshot|" + text(row, 2));
    sinceFailover = records.size();
  }

  private Object[] newRow() {
    return new Object[] {
      kind == Kind.KEYLESS ? random.nextInt(2) : freeKey(),
      value(),
      body(),
      hasExtra && !random.nextBoolean() ? "U" : null
    };
  }

  private void insert() {
    Object[] row = newRow();
    add(row);
    send(next((int) row[0]).insert(sent(row)), "insert|" + text(row, 2));
    if (kind == Kind.KEYLESS && random.nextInt(4) == 0) {
      add(row.clone());
      Topic at = connector == Connector.POSTGRES ? topic.again() : topic.then();
      send(at.insert(sent(row)), "insert|" + text(row, 2));
    }
  }

  private void update() {
    Object[] row = anyRow();
    List<Object> before = Arrays.asList(sent(row));
    row[1] = value();
    Object[] after = withNewOrToastedBody(row);
    Topic at = next((int) row[0]);
    send(
        kind == Kind.KEYLESS ? at.updateFrom(before, after) : at.update(after),
        "update|" + text(row, 2));
  }

  private void delete() {
    Object[] row = anyRow();
    remove(row);
    Topic at = next((int) row[0]);
    send(kind == Kind.KEYLESS ? at.delete(sent(row)) : at.delete(row[0]), "delete|null|null");
    if (kind != Kind.KEYLESS && random.nextBoolean()) {
      records.add(topic.tombstone(row[0]));
    }
  }

  private void changeKey() {
    Object[] old = anyRow();
    Object[] row = old.clone();
    row[0] = freeKey();
    remove(old);
    add(row);
    if (!partitionsKeepOrder) {
      retired.add((int) old[0]);
    }
    Object[] after = withNewOrToastedBody(row);
    Object[] logged = connector == Connector.POSTGRES ? new Object[] {old[0]} : sent(old);
    send(next((int) old[0]).leaveAs(logged, (int) row[0]), "delete|null|null");
    send(
        topic.onPartition((int) row[0] % PARTITIONS).arrive((int) old[0], after),
        "insert|" + text(row, 2));
  }

  /** The destination learns of DDL from rows, so one follows. */
  private void alter() {
    inTransaction = false;
    if (hasExtra || random.nextBoolean()) {
      width = Math.min(width + 1, WIDTHS.size() - 1);
    } else {
      hasExtra = true;
    }
    describe();
    insert();
  }

  /** The connector sends its last changes again, from a whole transaction on. */
  private void restartConnector() {
    int from = Math.max(sinceFailover, records.size() - 1 - random.nextInt(6));
    from = Math.min(from, records.size());
    String run = random.nextBoolean() ? "run " + ++restarts : null;
    inTransaction = false;
    topic.pause(30);
    List.copyOf(records.subList(from, records.size()))
        .forEach(record -> records.add(topic.repeat(record, run)));
    sinceFailover = records.size();
  }

  private void failOver() {
    inTransaction = false;
    lsn /= 4;
    time += 20_000;
    sinceFailover = records.size();
  }

  private void describe() {
    List<String> columns =
        new ArrayList<>(List.of("id:int32", "v:" + WIDTHS.get(width), "body:string"));
    if (hasExtra) {
      columns.add("extra:string");
    }
    topic.columns(columns.toArray(String[]::new));
  }

  /** Except in PostgreSQL's log, the changes of one transaction share their time and commit. */
  private Topic next(int key) {
    topic.onPartition(partition(key));
    if (inTransaction && random.nextBoolean()) {
      if (!partitionsKeepOrder
          && (connector == Connector.MYSQL || connector == Connector.MARIADB)) {
        // Only their sending orders these, which a repeat would hide if it came before them.
        sinceFailover = Integer.MAX_VALUE;
      }
      return topic.then();
    }
    sinceFailover = Math.min(sinceFailover, records.size());
    inTransaction = connector != Connector.POSTGRES;
    lsn += 10;
    time += 10;
    return topic.at(lsn, time);
  }

  private int partition(int key) {
    return kind == Kind.KEYLESS ? random.nextInt(PARTITIONS) : key % PARTITIONS;
  }

  private void send(KafkaRecord record, String change) {
    records.add(record);
    changes.add(change);
    states.put(topic.millis(), rows.stream().map(row -> text(row, 3)).sorted().toList());
  }

  private Object[] sent(Object[] row) {
    Object[] values = row.clone();
    values[1] = WIDTHS.get(width).equals("string") ? String.valueOf(row[1]) : row[1];
    values[2] = masked ? clearBodies.get(row[2]) : row[2];
    return values;
  }

  private Object[] withNewOrToastedBody(Object[] row) {
    boolean unchanged = row[2] != null && random.nextInt(3) > 0;
    row[2] = unchanged ? row[2] : body();
    Object[] values = sent(row);
    values[2] = unchanged && connector == Connector.POSTGRES ? Topic.TOASTED : values[2];
    return values;
  }

  private Object value() {
    if (kind == Kind.KEYLESS) {
      return random.nextInt(2);
    }
    serial++;
    return List.<Object>of(serial, serial + (1L << 40), "v" + serial).get(width);
  }

  private Object body() {
    if (random.nextInt(5) == 0) {
      return null;
    }
    String body = kind == Kind.KEYLESS ? "body" : "body " + ++serial;
    String stored = masked ? new HmacUtils("HmacSHA256", MASK_KEY).hmacHex(body) : body;
    clearBodies.put(stored, body);
    return stored;
  }

  private int freeKey() {
    int key = random.nextInt(HOT_KEYS);
    while (isTaken(key)) {
      key++;
    }
    return key;
  }

  private boolean isTaken(int key) {
    return retired.contains(key) || rows.stream().anyMatch(row -> row[0].equals(key));
  }

  private Object[] anyRow() {
    return rows.get(random.nextInt(rows.size()));
  }

  private void add(Object[] row) {
    rows.add(row);
    deleted.remove((Integer) row[0]);
  }

  private void remove(Object[] row) {
    rows.remove(row);
    deleted.put((Integer) row[0], row);
  }

  /** Whether its columns changed, which no DDL explains here. */
  boolean hasMigrated() {
    return hasExtra || width > 0;
  }
}

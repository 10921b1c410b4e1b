package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Report;
import io.tailrace.model.Outcome;
import io.tailrace.model.SourceTable;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is delivered, each record has exactly one outcome. */
class AccountingTest {
  private static final long SEED = Long.getLong("tailrace.seed", 1);
  private static final int RECORDS = 60;
  private static final int PER_DELIVERY = 15;

  /** Rules that exclude, filter, mask, log and keep history, and no rules. */
  private static final List<List<String>> RULES =
      List.of(
          List.of(),
          List.of(
              "{source: '*_a', exclude: true}",
              "{source: '*_b', key: [id], where: {v: x}, change_log: '{table}_log'}",
              "{source: '*_c', key: [id], mode: history}"));

  private static final List<String> BROKEN =
      List.of(
          "{'id':oops}",
          "'bare'",
          "{'op':'?','after':{'id':1}}",
          "{'database':'d','table':'t','type':'insert','ts':1,'data':{'id':1}}");

  /**
   * The records of a format. In them TABLE, ID and TEXT stand for random values, and AT for a
   * position.
   */
  private enum Format {
    ENVELOPE(
        "{'id':ID}",
        envelope("c", null, "{'id':ID,'v':'TEXT'}"),
        envelope("u", "{'id':1,'v':'x'}", "{'id':ID,'v':'TEXT'}"),
        envelope("d", "{'id':ID,'v':'TEXT'}", null),
        envelope("t", null, null),
        envelope("m", null, null),
        "{'ts_ms':AT}",
        "{'status':'BEGIN','id':'1','data_collections':null}",
        "null"),
    FLAT("ID", "{'id':ID,'v':'TEXT'}", "{'id':ID,'v':'TEXT','__deleted':'true'}", "null"),
    MONGODB(
        "{'id':'ID'}",
        document("c", "'{\\'_id\\':ID}'"),
        document("u", "'{\\'_id\\':ID}','updateDescription':{}"),
        document("u", null),
        document("u", null),
        document("d", null),
        "null"),
    WAL2JSON_1(
        null,
        "{'nextlsn':'0/AT','change':[{'kind':'insert','table':'TABLE','columnnames':['id','v'],"
            + "'columnvalues':[ID,'TEXT']}]}",
        "{'nextlsn':'0/AT','change':[{'kind':'delete','table':'TABLE',"
            + "'oldkeys':{'keynames':['id'],'keyvalues':[ID]}}]}",
        "{'change':[{'kind':'message'}]}",
        "{'change':[]}"),
    WAL2JSON_2(
        null,
        "{'action':'I','lsn':'0/AT','table':'TABLE','pk':[{'name':'id'}],"
            + "'columns':[{'name':'id','value':ID},{'name':'v','value':'TEXT'}]}",
        "{'action':'D','lsn':'0/AT','table':'TABLE','pk':[{'name':'id'}],"
            + "'identity':[{'name':'id','value':ID}]}",
        "{'action':'T','lsn':'0/AT','table':'TABLE'}",
        "{'action':'B'}",
        "{'action':'C'}"),
    DMS_JSON(
        null,
        dms(
            "control",
            "create-table",
            "'control':{'table-def':{'primary-key':['id'],'columns':{'id':{'type':'INT64'}}}}"),
        dms("control", "drop-table", "'control':{}"),
        dms("data", "insert", "'data':{'id':ID,'v':'TEXT'}"),
        dms("data", "delete", "'data':{'id':ID}"));

    private final String key;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> values;

    Format(String key, String... values) {
      this.key = key;
      this.values = List.of(values);
    }

    KafkaRecord record(String prefix, int offset, Random random) {
      String table =
          prefix + name().toLowerCase(Locale.ROOT) + "_" + "abc".charAt(random.nextInt(3));
      String id = Integer.toString(1 + random.nextInt(4));
      List<String> choice = random.nextInt(8) == 0 ? BROKEN : values;
      String value =
          choice
              .get(random.nextInt(choice.size()))
              .replace("ID", id)
              .replace("TABLE", table)
              .replace("TEXT", random.nextBoolean() ? "x" : "y")
              .replace("AT", Integer.toString(1000 + offset))
              .replace('\'', '"');
      return new KafkaRecord(
          "srv.shop." + table,
          0,
          offset,
          key == null ? null : key.replace("ID", id).replace('\'', '"'),
          value.equals("null") ? null : value,
          Map.of());
    }
  }

  @OnEachServer
  void kafkaEventsAndJsonFilesOfEveryFormat(Server server) {
    Random random = new Random(SEED);
    Report all = new Report();
    for (List<String> rules : RULES) {
      try (Copy copy = new Copy(server).withRules(rules.toArray(String[]::new))) {
        for (Format format : Format.values()) {
          for (List<KafkaRecord> records : deliveries(format, "k", random)) {
            all.add(check(copy.apply(records), records.size(), format + " from Kafka " + rules));
          }
          for (List<KafkaRecord> records : deliveries(format, "f", random)) {
            all.add(
                check(applyFile(copy, records), records.size(), format + " in a file " + rules));
          }
        }
      }
    }
    assertThat(Outcome.values()).allMatch(outcome -> all.records(outcome) > 0);
  }

  @OnEachServer
  void dmsCsvFiles(Server server, @TempDir Path folder) {
    Random random = new Random(SEED);
    List<String> lines = List.of("I,%d,x", "U,%d,y", "D,%d,x", "I,%d,x,too,wide");
    for (String rule :
        List.of(Lake.ITEMS, Lake.items("where: {note: x}"), Lake.items("mode: history"))) {
      try (Lake lake = new Lake(server, folder, rule)) {
        for (int file = 0; file < 3; file++) {
          String[] content =
              IntStream.range(0, PER_DELIVERY)
                  .mapToObj(i -> lines.get(random.nextInt(4)).formatted(random.nextInt(4)))
                  .toArray(String[]::new);
          Path path = lake.write("shop/items/20260301-10000%d000.csv".formatted(file), content);
          check(lake.apply(path), content.length, rule);
          check(lake.apply(path), content.length, rule + " again");
        }
      }
    }
  }

  private static Report check(Report report, int delivered, String what) {
    assertThat(report.records()).as("%s, seed %d", what, SEED).isEqualTo(delivered);
    return report;
  }

  /** A stream in pieces, with repeats inside a piece and of a whole piece. */
  private static List<List<KafkaRecord>> deliveries(Format format, String prefix, Random random) {
    List<List<KafkaRecord>> deliveries = new ArrayList<>();
    for (int start = 0; start < RECORDS; start += PER_DELIVERY) {
      List<KafkaRecord> records = new ArrayList<>();
      for (int offset = start; offset < start + PER_DELIVERY; offset++) {
        records.add(format.record(prefix, offset, random));
      }
      records.add(records.get(random.nextInt(records.size())));
      deliveries.add(records);
    }
    deliveries.add(deliveries.get(random.nextInt(deliveries.size())));
    return deliveries;
  }

  private static Report applyFile(Copy copy, List<KafkaRecord> records) {
    String text =
        records.stream()
            .map(record -> String.valueOf(record.value()))
            .collect(Collectors.joining("\n"));
    String topic = records.get(0).topic();
    SourceTable table = SourceTable.of("", topic.substring(topic.lastIndexOf('.') + 1));
    JsonLines decoder = new JsonLines(copy.engine().rules());
    return copy.engine()
        .deliver(
            Deadline.NONE,
            sink ->
                decoder.decode(
                    new ByteArrayInputStream(text.getBytes(UTF_8)),
                    "file" + records.get(0).offset(),
                    table,
                    sink));
  }

  private static String envelope(String op, String before, String after) {
    return ("{'op':'%s','before':%s,'after':%s,'source':{'connector':'mysql','name':'srv',"
            + "'db':'shop','table':'TABLE','file':'bin.1','pos':AT,'row':0,'ts_ms':AT}}")
        .formatted(op, before, after);
  }

  private static String document(String op, String after) {
    return ("{'op':'%s','after':%s,'source':{'connector':'mongodb','name':'srv','db':'shop',"
            + "'collection':'TABLE','ts_ms':AT000,'ord':1}}")
        .formatted(op, after);
  }

  private static String dms(String type, String operation, String body) {
    return "{%s,'metadata':{'record-type':'%s','operation':'%s','table-name':'TABLE'}}"
        .formatted(body, type, operation);
  }
}

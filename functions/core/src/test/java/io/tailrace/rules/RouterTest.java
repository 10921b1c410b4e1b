package io.tailrace.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Change;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Refusal;
import io.tailrace.model.Row;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the rules make of rows without a schema. */
class RouterTest {
  private static final SourceTable PEOPLE = new SourceTable("east", "", "shop", "people");
  private static final Origin ORIGIN =
      new Origin() {
        @Override
        public String describe() {
          return "a row";
        }

        @Override
        public RawRecord keep() {
          return new RawRecord("none", new byte[0]);
        }
      };

  private static Rules rules(String tables) {
    return Rules.parse(("tables: [" + tables + "]").getBytes(UTF_8), "rules");
  }

  /** The last row's last value, or why the row is set aside. Rows are separated by semicolons. */
  private static String route(String tables, String rows) {
    return route(tables, rows, SourceLinks.NONE);
  }

  private static String route(String tables, String rows, SourceLinks links) {
    Rules rules = rules(tables);
    Router router = new Router(rules, "key".getBytes(UTF_8));
    router.follow(links);
    String outcome = "";
    for (String json : rows.split(";", -1)) {
      Fields fields = (Fields) JsonValues.parse(json);
      RowDraft draft = new RowDraft(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        draft.infer(fields.name(i), fields.value(i));
      }
      Row row = new SchemaInterner(rules).row(PEOPLE, draft, List.of(), Absent.NOT_IN_SOURCE);
      Change change =
          new Change.Upsert(ORIGIN, PEOPLE, Position.NONE, Change.Operation.INSERT, row, null);
      List<Routed> routed = new ArrayList<>();
      try {
        router.checkMasks(change, SourceSchemas.NONE);
        router.route(change, routed);
        Row stored = ((Change.Upsert) routed.get(0).change()).row();
        Object value = stored.value(stored.schema().columns().size() - 1);
        outcome = value == null ? "NULL" : ValueText.of(value);
      } catch (Refusal refusal) {
        outcome = "set aside: " + refusal.getMessage();
      }
    }
    return outcome;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mask: {p.ssn: redact} | {"p":{"SSN":"1","n":1.50}} | {"SSN":"***","n":1.50}
          mask: {p.c.mail: null} | {"p":[{"c":[{"mail":"a"},{"mail":"b"}]}]} | [{"c":[{"mail":null},{"mail":null}]}]
          mask: {"p[0].ssn": redact} | {"p":[{"ssn":1},{"ssn":2}]} | [{"ssn":"***"},{"ssn":"***"}]
          exclude_columns: [p.ssn] | {"p":"{\\"ssn\\":1,\\"n\\":2}"} | {"n":2}
          exclude_columns: [ssn] | {"_doc":{"ssn":1,"kids":[{"ssn":2}]}} | {"kids":[{}]}
          mask: {name: redact} | {"name":"a","pet":{"name":"b"}} | {"name":"b"}
          mask: {email: redact} | {"id":1} | 1
          mask: {email: redact} | {"id":1,"email":"a","n":1};{"id":2,"nick":"b"} | b
          mask: {emial: redact}, unmasked: [email] | {"email":"a"} | a
          columns: {v: "decimal(10,2)"} | {"v":"B88="} | 19.99
          columns: {v: "decimal(10,2)"} | {"v":"EtaH"} | 12345.67
          columns: {v: "decimal(10,2)"} | {"v":"1.50"} | 1.50
          columns: {v: "decimal(10,2)"}, decimal_text: base64 | {"v":"1234"} | -26588.24
          columns: {v: "decimal(10,2)"}, decimal_text: plain | {"v":"1234"} | 1234
          columns: {v: "decimal(10,2)[]"} | {"v":["B88=",null]} | [19.99,null]
          columns: {v: bigint} | {"v":{"scale":0,"value":"BOI="}} | 1250
          columns: {v: bytea} | {"v":"3q2+7w=="} | deadbeef
          columns: {v: bytea}, binary_text: utf8 | {"v":"abcd"} | 61626364
          columns: {v: timestamp}, epoch_unit: {v: microseconds} | {"v":-1} | 1969-12-31 23:59:59.999999
          columns: {v: time}, epoch_unit: {"*": milliseconds} | {"v":1500} | 00:00:01.5
          columns: {v: timestamptz} | {"v":"2026-07-01 10:00:00 EUROPE/PARIS"} | 2026-07-01 08:00:00+00
          columns: {v: timestamptz} | {"v":"2026-03-01 10:00:00 -8:00"} | 2026-03-01 18:00:00+00
          columns: {v: timestamptz} | {"v":{"year":2026,"month":1,"day":1,"hour":1,"minute":0,"second":0,"picoseconds":5000000,"offsetSeconds":3600}} | 2026-01-01 00:00:00.000005+00
          columns: {v: interval} | {"v":{"months":-1,"days":2,"seconds":61,"nanos":0}} | -1 months 2 days 00:01:01
          columns: {v: date}, unstorable: {"*": null} | {"v":"0000-00-00"} | NULL
          """)
  void stores(String rule, String rows, String stored) {
    assertThat(route("{source: shop.people, " + rule + "}", rows)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {source: shop.poeple, mask: {email: hash}} | {"email":"a"} | may be meant for this table
          {source: public.people, exclude_columns: [email]} | {"email":"a"} | may be meant
          {source: SHOP.PEOPLE, exclude: true} | {"email":"a"} | may be meant
          {source: "*"}, {source: people, mask: {email: null}} | {"email":"a"} | may be meant
          {source: "*", mask: {emial: redact}} | {"email":"a"} | hides emial
          {source: "*", exclude_columns: [email]} | {"id":1,"email":"a"};{"id":2,"to":"a"} | has [to]
          {source: "*", mask: {p.emial: redact}} | {"p":{"email":"a"}} | nearly that name
          {source: "*", mask: {p.ssn: redact}} | {"p":"{\\"ssn\\":1"} | not valid JSON
          {source: "*", columns: {v: "decimal(10,2)"}, unstorable: {v: null}} | {"v":"1234"} | decimal_text
          {source: "*", columns: {v: decimal}} | {"v":"B88="} | scale
          {source: "*", columns: {v: bytea}} | {"v":"abcd"} | binary_text
          {source: "*", columns: {v: timestamp}, unstorable: {v: null}} | {"v":1} | epoch_unit
          {source: "*", columns: {v: timestamptz}} | {"v":"2026-10-25 02:30:00 Europe/Paris"} | repeats
          {source: "*", columns: {v: "real[]"}} | {"v":[16777217]} | round
          """)
  void setsAside(String rules, String rows, String why) {
    assertThat(route(rules, rows)).startsWith("set aside: ").contains(why);
  }

  @ParameterizedTest
  @CsvSource({
    "profile.passport_number, profile",
    "p*.passport_number, profile",
    "*file*.passport_number, file",
    "a-b.passport_number, a_u002db"
  })
  void aFieldStaysHiddenWhenItsColumnIsRenamed(String hidden, String former) {
    List<ColumnChange> renamed = List.of(new ColumnChange.Altered(former, "details", null));
    TableChange alter =
        new TableChange(1, PEOPLE, Position.NONE, TableChange.Kind.ALTERED, null, renamed, "");
    assertThat(
            route(
                "{source: shop.people, mask: {\"%s\": redact}}".formatted(hidden),
                "{\"details\":{\"passport_number\":\"X1\",\"n\":2}}",
                SourceLinks.NONE.after(alter)))
        .isEqualTo("{\"passport_number\":\"***\",\"n\":2}");
  }

  @Test
  void anotherTableMayHaveAColumnOfTheSameName() {
    assertThat(route("{source: shop.staff, mask: {email: null}}", "{\"email\":\"a\"}"))
        .isEqualTo("a");
  }

  @Test
  void namesTheRulesAndHiddenNamesThatHaveMatchedNothing() {
    Rules rules = rules("{source: people, mask: {email: null, pin: null}}, {source: shop.staff}");
    assertThat(rules.unmatched(Map.of(PEOPLE, List.of("id", "EMAIL"))))
        .containsExactly(
            "The rule for `people` hides `pin`, which has matched no column.",
            "The rule for `shop.staff` has matched no table.");
  }
}

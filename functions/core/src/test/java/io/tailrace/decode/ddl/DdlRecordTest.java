package io.tailrace.decode.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.json.Fields;
import io.tailrace.model.Cascade;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.Position;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlRecordTest {
  private static TableChange read(String ddl, String type, boolean optional) {
    return record(ddl, type, optional).tables().get(0);
  }

  /** The record says that the table t now has one column, c, of this type. */
  private static SchemaChange record(String ddl, String type, boolean optional) {
    Fields column =
        new Fields()
            .add("name", "c")
            .add("typeName", type)
            .add("length", type.equals("DATE") ? null : 8L)
            .add("scale", 2L)
            .add("optional", optional)
            .add("enumValues", List.of("'x'", "'y'"));
    Fields change =
        new Fields()
            .add("type", ddl.startsWith("CREATE") ? "CREATE" : "ALTER")
            .add("id", "\"shop\".\"t\"")
            .add("table", new Fields().add("columns", List.of(column)));
    Fields value =
        new Fields()
            .add("source", new Fields())
            .add("databaseName", "shop")
            .add("ddl", ddl)
            .add("tableChanges", List.of(change));
    return new DdlRecord(value, Position.NONE, true).read(true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          INT     | int NOT NULL                     | 0
          INT     | int DEFAULT -10                  | -10
          INT     | int DEFAULT '7'                  | 7
          BOOLEAN | boolean NOT NULL DEFAULT TRUE    | true
          BOOLEAN | bool DEFAULT '0' NOT NULL        | false
          DECIMAL | decimal(8,2) DEFAULT -1.50       | -1.50
          VARCHAR | varchar(8) DEFAULT 'it''s' FIRST | it's
          VARCHAR | varchar(8) NOT NULL COMMENT 'a'  | ""
          VARCHAR | varchar(8) DEFAULT '/*!1 x*/'    | /*!1 x*/
          ENUM    | enum('x','y') NOT NULL           | x
          DATE    | date DEFAULT '2020-01-02'        | 2020-01-02
          """)
  void aConstantDefaultIsProved(String type, String definition, String fill) {
    TableChange change =
        read(
            "/* tool */ ALTER TABLE `shop`.`t` ADD COLUMN `C` " + definition,
            type,
            !definition.contains("NOT NULL"));

    assertThat(change.doubt()).isEmpty();
    assertThat(((ColumnChange.Added) change.columns().get(0)).column().fill()).hasToString(fill);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DATETIME  | datetime DEFAULT CURRENT_TIMESTAMP
          TIMESTAMP | timestamp DEFAULT '2020-01-02 03:04:05'
          INT       | int DEFAULT (1 + 1)
          INT       | int AS (id * 2)
          DECIMAL   | decimal(8,2) DEFAULT 1.005
          DATE      | date DEFAULT '0000-00-00'
          ENUM      | enum('x','y') DEFAULT 'Y'
          VARCHAR   | varchar(8) DEFAULT _latin1'é'
          VARCHAR   | varchar(8) DEFAULT 'a""b'
          """)
  void anyOtherIsADoubtAndFillsNothing(String type, String definition) {
    TableChange change = read("ALTER TABLE t ADD c " + definition, type, true);

    assertThat(change.doubt()).contains("does not prove");
    assertThat(((ColumnChange.Added) change.columns().get(0)).column().fill()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD INDEX i (c), ALGORITHM=INPLACE, LOCK=NONE",
        "ADD UNIQUE KEY u (c)",
        "ADD CONSTRAINT k CHECK (c > 0)",
        "ADD CONSTRAINT f FOREIGN KEY (c) REFERENCES p (id)",
        "DROP FOREIGN KEY f",
        "DROP INDEX i",
        "RENAME INDEX i TO j",
        "ALTER COLUMN c SET DEFAULT 1",
        "ALTER c DROP DEFAULT",
        "ENGINE=InnoDB",
        "AUTO_INCREMENT = 100",
        "COMMENT = 'x'",
        "DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
        "CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci",
        "REORGANIZE PARTITION p INTO (PARTITION q VALUES LESS THAN (9))",
        "ADD PARTITION (PARTITION p9 VALUES IN (9))"
      })
  void aClauseThatTouchesNoValueIsNoDoubt(String clause) {
    TableChange change = read("ALTER TABLE t " + clause, "INT", true);

    assertThat(change.doubt()).isEmpty();
    assertThat(change.columns()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "t DROP INDEX `PRIMARY`",
        "t DROP KEY `PRIMARY`",
        "t DROP CONSTRAINT `PRIMARY`",
        "t REORGANIZE PARTITION p INTO (partition p values in (1))",
        "_t_gho MODIFY c int UNIQUE",
        "_t_gho MODIFY c varchar(8) collate utf8mb4_general_ci",
        "_t_gho CONVERT TO CHARACTER SET utf8mb4"
      })
  void aClauseThatMayRemoveOrMergeRowsIsADoubt(String clause) {
    assertThat(read("ALTER TABLE " + clause, "INT", true).doubt())
        .isNotEmpty()
        .isNotEqualTo(DdlRecord.NOT_UNDERSTOOD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CREATE OR REPLACE TABLE t (c int)                | CREATED
          CREATE /* tool */ TABLE t (c int INVISIBLE)      | CREATED
          CREATE TABLE /*!32312 IF NOT EXISTS*/ t (c int)  | CREATED_IF_ABSENT
          RENAME TABLES u TO t                             | RENAMED_TO
          ALTER TABLE `u` ADD c int INVISIBLE, RENAME TO t | RENAMED_TO
          """)
  void whatBecameOfTheTableIsKnownWithoutTheParser(String ddl, TableChange.Kind kind) {
    assertThat(record(ddl, "INT", true).tables()).last().returns(kind, TableChange::kind);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (c int /*!80023 INVISIBLE */, CONSTRAINT `f` FOREIGN KEY (c) %s)",
        "CREATE TABLE t (`references` int, -- it's\n c int %s)",
        "CREATE TABLE t (c int COMMENT 'REFERENCES q (id) ON DELETE CASCADE', FOREIGN KEY (c) %s)",
        "CREATE TABLE t (c int REFERENCES q (id) ON DELETE NO ACTION, FOREIGN KEY (c) %s)",
        "ALTER TABLE t ADD (c int, FOREIGN KEY (c) %s)",
        "ALTER TABLE u ADD FOREIGN KEY (c) %s, RENAME TO t"
      })
  void aCascadeIsFoundWhateverSurroundsIt(String ddl) {
    String key = "references `o`.p(`a`, b) on update cascade ON DELETE SET NULL";

    assertThat(record(ddl.formatted(key), "INT", true).cascades())
        .containsExactly(
            new Cascade(
                new SourceTable("", "", "shop", "t"),
                ddl.contains("`f`") ? "f" : "",
                new SourceTable("", "", "o", "p"),
                true,
                List.of("a", "b")));
  }
}

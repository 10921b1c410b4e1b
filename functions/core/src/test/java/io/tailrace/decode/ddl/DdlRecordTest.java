package io.tailrace.decode.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.json.Fields;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.Position;
import io.tailrace.model.TableChange;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlRecordTest {
  /** The record says that the table t now has one column, c, of this type. */
  private static TableChange read(String ddl, String type, boolean optional) {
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
            .add("type", "ALTER")
            .add("id", "\"shop\".\"t\"")
            .add("table", new Fields().add("columns", List.of(column)));
    Fields value =
        new Fields()
            .add("source", new Fields())
            .add("databaseName", "shop")
            .add("ddl", ddl)
            .add("tableChanges", List.of(change));
    return new DdlRecord(value, Position.NONE, true).read(true).tables().get(0);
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
        "ADD PARTITION (PARTITION p9 VALUES IN (9))"
      })
  void aClauseThatTouchesNoValueIsNoDoubt(String clause) {
    TableChange change = read("ALTER TABLE t " + clause, "INT", true);

    assertThat(change.doubt()).isEmpty();
    assertThat(change.columns()).isEmpty();
  }
}

package io.tailrace.decode.ddl;

import com.alibaba.druid.sql.ast.SQLName;
import com.alibaba.druid.sql.ast.statement.SQLAlterCharacter;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAddColumn;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAddConstraint;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAddIndex;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAddPartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAlterColumn;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAlterIndex;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableAnalyzePartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableCheckPartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableCoalescePartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableConvertCharSet;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDisableKeys;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropCheck;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropColumnItem;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropConstraint;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropForeignKey;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropIndex;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropKey;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropPartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableDropPrimaryKey;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableEnableKeys;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableExchangePartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableItem;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableOptimizePartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableReOrganizePartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableRebuildPartition;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableRename;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableRenameColumn;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableRenameIndex;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableSetComment;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableStatement;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableTruncatePartition;
import com.alibaba.druid.sql.ast.statement.SQLColumnDefinition;
import com.alibaba.druid.sql.ast.statement.SQLColumnUniqueKey;
import com.alibaba.druid.sql.ast.statement.SQLConstraint;
import com.alibaba.druid.sql.ast.statement.SQLPrimaryKey;
import com.alibaba.druid.sql.dialect.mysql.ast.MySqlUnique;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableAlgorithm;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableAlterColumn;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableChangeColumn;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableForce;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableLock;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableModifyColumn;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableOption;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableOrderBy;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlAlterTableValidation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.ShadowTables;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the clauses of one MySQL ALTER TABLE. A clause that is not known to be harmless is a doubt.
 */
final class AlterClauses {
  static final String CHANGED_KEY = "The source changed the table's primary key.";

  private static final Set<Class<?>> HARMLESS =
      Set.of(
          MySqlAlterTableAlgorithm.class,
          MySqlAlterTableAlterColumn.class,
          MySqlAlterTableForce.class,
          MySqlAlterTableLock.class,
          MySqlAlterTableOption.class,
          MySqlAlterTableOrderBy.class,
          MySqlAlterTableValidation.class,
          SQLAlterCharacter.class,
          SQLAlterTableAddPartition.class,
          SQLAlterTableAlterColumn.class,
          SQLAlterTableAlterIndex.class,
          SQLAlterTableAnalyzePartition.class,
          SQLAlterTableCheckPartition.class,
          SQLAlterTableCoalescePartition.class,
          SQLAlterTableDisableKeys.class,
          SQLAlterTableDropCheck.class,
          SQLAlterTableEnableKeys.class,
          SQLAlterTableOptimizePartition.class,
          SQLAlterTableRebuildPartition.class,
          SQLAlterTableRenameIndex.class,
          SQLAlterTableSetComment.class);

  private final DdlRecord record;
  private final SourceTable table;
  private final DescribedTable after;
  private final List<ColumnChange> columns = new ArrayList<>();
  private final List<String> droppedConstraints = new ArrayList<>();
  private final List<SourceTable> exchanged = new ArrayList<>();
  private @Nullable SourceTable newName;
  private String doubt = "";

  AlterClauses(DdlRecord record, SourceTable table, DescribedTable after) {
    this.record = record;
    this.table = table;
    this.after = after;
  }

  SchemaChange read(SQLAlterTableStatement statement) {
    if (statement.isIgnore()) {
      doubt("ALTER IGNORE may have removed rows at the source.");
    }
    statement.getItems().forEach(this::read);
    List<TableChange> changes = new ArrayList<>();
    if (!columns.isEmpty() || !doubt.isEmpty() || newName == null) {
      changes.add(
          record.change(table, TableChange.Kind.ALTERED, null).with(columns).doubted(doubt));
    }
    exchanged.forEach(
        other -> changes.add(record.change(other, TableChange.Kind.ALTERED, null).doubted(doubt)));
    if (newName != null && !newName.equals(table)) {
      changes.add(record.change(table, TableChange.Kind.RENAMED_TO, newName));
    }
    return new SchemaChange(
        changes, record.cascades(newName == null ? table : newName), droppedConstraints);
  }

  private void read(SQLAlterTableItem item) {
    if (item instanceof SQLAlterTableAddColumn add) {
      add.getColumns().forEach(this::add);
    } else if (item instanceof SQLAlterTableDropColumnItem drop) {
      drop.getColumns()
          .forEach(name -> columns.add(new ColumnChange.Dropped(DdlRecord.name(name))));
    } else if (item instanceof SQLAlterTableRenameColumn rename) {
      described(rename.getTo())
          .ifPresent(
              to ->
                  columns.add(
                      new ColumnChange.Altered(
                          DdlRecord.name(rename.getColumn()), to.name(), null)));
    } else if (item instanceof MySqlAlterTableChangeColumn change) {
      alter(change.getColumnName(), change.getNewColumnDefinition());
    } else if (item instanceof MySqlAlterTableModifyColumn modify) {
      alter(modify.getNewColumnDefinition().getName(), modify.getNewColumnDefinition());
    } else if (item instanceof SQLAlterTableRename rename) {
      newName = record.table(rename.getToName());
    } else if (item instanceof SQLAlterTableAddConstraint add) {
      readConstraint(add.getConstraint());
    } else if (item instanceof SQLAlterTableAddIndex index) {
      addedIndex(index.isUnique());
    } else if (item instanceof SQLAlterTableDropForeignKey drop) {
      droppedConstraints.add(DdlRecord.name(drop.getIndexName()));
    } else if (item instanceof SQLAlterTableDropConstraint drop) {
      droppedConstraints.add(DdlRecord.name(drop.getConstraintName()));
      droppedIndex(drop.getConstraintName());
    } else if (item instanceof SQLAlterTableDropIndex drop) {
      droppedIndex(drop.getIndexName());
    } else if (item instanceof SQLAlterTableDropKey drop) {
      droppedIndex(drop.getKeyName());
    } else {
      readOther(item);
    }
  }

  private void readOther(SQLAlterTableItem item) {
    if (item instanceof SQLAlterTableDropPrimaryKey) {
      changedKey();
    } else if (item instanceof SQLAlterTableDropPartition
        || item instanceof SQLAlterTableTruncatePartition) {
      doubt("A partition was dropped or emptied at the source, which sends no deletes.");
    } else if (item instanceof SQLAlterTableReOrganizePartition) {
      if (item.toString().contains("VALUES IN")) {
        doubt("The source reorganized list partitions, which removes rows that no list takes.");
      }
    } else if (item instanceof SQLAlterTableExchangePartition exchange) {
      exchanged.add(record.table(exchange.getTable().getName()));
      doubt("A partition was exchanged with a table at the source, which sends no rows.");
    } else if (item instanceof SQLAlterTableConvertCharSet convert) {
      if (!convert.getCharset().toString().toLowerCase(Locale.ROOT).contains("utf8mb4")) {
        doubt("The source converted the table to a character set that may not hold its text.");
      }
      changedCollation();
    } else if (!HARMLESS.contains(item.getClass())) {
      doubt(DdlRecord.NOT_UNDERSTOOD);
    }
  }

  private void add(SQLColumnDefinition definition) {
    if (definition.isPrimaryKey()) {
      changedKey();
    }
    addedIndex(isUnique(definition));
    described(definition.getName())
        .ifPresent(
            column -> {
              ColumnType type = after.typeInRows(column.type());
              Object fill = null;
              try {
                fill = OldRows.value(definition, column, type);
              } catch (InvalidValue e) {
                doubt(
                    "The source added the column %s, and its DDL does not prove what the old rows got."
                        .formatted(column.name()));
              }
              columns.add(
                  new ColumnChange.Added(new Column(column.name(), type, fill), column.type()));
            });
  }

  private void alter(SQLName former, SQLColumnDefinition definition) {
    if (definition.isPrimaryKey()) {
      changedKey();
    } else if (definition.getGeneratedAlwaysAs() != null || definition.getAsExpr() != null) {
      doubt("The source computed the column %s anew.".formatted(DdlRecord.name(former)));
    } else if (definition.toString().contains(" COLLATE ")) {
      changedCollation();
    }
    addedIndex(isUnique(definition));
    described(definition.getName())
        .ifPresent(
            to ->
                columns.add(
                    new ColumnChange.Altered(DdlRecord.name(former), to.name(), to.type())));
  }

  private void readConstraint(SQLConstraint constraint) {
    if (constraint instanceof SQLPrimaryKey) {
      changedKey();
    } else {
      addedIndex(constraint instanceof MySqlUnique);
    }
  }

  private void addedIndex(boolean unique) {
    if (unique && ShadowTables.original(table).isPresent()) {
      doubt("An online schema change added a unique index, and drops the rows that break it.");
    }
  }

  private static boolean isUnique(SQLColumnDefinition definition) {
    return definition.getConstraints().stream().anyMatch(SQLColumnUniqueKey.class::isInstance);
  }

  private void droppedIndex(SQLName name) {
    if (DdlRecord.name(name).equalsIgnoreCase("PRIMARY")) {
      changedKey();
    }
  }

  private void changedCollation() {
    if (ShadowTables.original(table).isPresent()) {
      doubt("An online schema change set a collation, and drops the rows that become duplicates.");
    }
  }

  private Optional<DescribedTable.Entry> described(SQLName name) {
    Optional<DescribedTable.Entry> column = after.column(DdlRecord.name(name));
    if (column.isEmpty()) {
      doubt(DdlRecord.NOT_UNDERSTOOD);
    }
    return column;
  }

  private void changedKey() {
    doubt(CHANGED_KEY);
  }

  private void doubt(String why) {
    doubt = doubt.isEmpty() ? why : doubt;
  }
}

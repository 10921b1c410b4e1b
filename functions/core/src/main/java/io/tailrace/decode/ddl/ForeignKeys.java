package io.tailrace.decode.ddl;

import com.alibaba.druid.sql.ast.statement.SQLForeignKeyImpl;
import com.alibaba.druid.sql.dialect.mysql.ast.MysqlForeignKey;
import io.tailrace.model.Cascade;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the foreign keys that change rows by themselves. */
final class ForeignKeys {
  private ForeignKeys() {}

  static Optional<Cascade> cascade(SourceTable child, MysqlForeignKey key) {
    boolean onDelete = changesRows(key.getOnDelete());
    boolean onUpdate = changesRows(key.getOnUpdate());
    if (!onDelete && !onUpdate) {
      return Optional.empty();
    }
    return Optional.of(
        new Cascade(
            child,
            key.getName() == null ? "" : DdlRecord.name(key.getName()),
            DdlRecord.beside(child, key.getReferencedTableName()),
            onDelete,
            onUpdate
                ? key.getReferencedColumns().stream().map(DdlRecord::name).toList()
                : List.of()));
  }

  private static boolean changesRows(SQLForeignKeyImpl.@Nullable Option action) {
    return action == SQLForeignKeyImpl.Option.CASCADE
        || action == SQLForeignKeyImpl.Option.SET_NULL;
  }
}

package io.tailrace.sql.audit;

import io.tailrace.model.SourceTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Reads one database's catalog and settings. It changes nothing. */
public interface Audit {
  /** What Debezium calls this kind of database in its connectors' class names. */
  String connectorPattern();

  /** The users' tables that the login can see. */
  List<AuditedTable> tables() throws SQLException;

  /** The columns of each table's ordinary secondary indexes, up to the first expression. */
  Map<SourceTable, List<List<String>>> indexes() throws SQLException;

  /** What keeps this database's log from carrying every change in the scope. */
  List<Finding> asSource(AuditScope scope) throws SQLException;

  /** What keeps the login from keeping copies here. */
  List<Finding> asDestination() throws SQLException;
}

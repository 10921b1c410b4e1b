package io.tailrace.sql.audit;

import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Optional;

/** What is to be copied from a source, and by which connector. */
public interface AuditScope {
  /** The tables that the source's URL leads to. */
  List<AuditedTable> tables();

  /** Whether both the connector and the rules take the table. */
  boolean copies(SourceTable table);

  /** The columns that both take. */
  List<AuditedTable.Column> copiedColumns(AuditedTable table);

  boolean hasConnector();

  /** Empty if there is no connector, or it leaves the setting out or takes it from a provider. */
  Optional<String> setting(String name);
}

package io.tailrace.sql.audit;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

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

  /** Reads one regular expression of a connector's setting, in any letter case as Debezium does. */
  static Pattern pattern(String text, String setting) {
    try {
      return Pattern.compile(text, Pattern.CASE_INSENSITIVE);
    } catch (PatternSyntaxException e) {
      throw new InvalidSetting(
          "The connector's %s takes regular expressions, and `%s` is none: %s."
              .formatted(setting, text, e.getDescription()));
    }
  }
}

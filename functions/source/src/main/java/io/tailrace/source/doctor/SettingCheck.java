package io.tailrace.source.doctor;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.AuditedTable.Column;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.audit.Finding.Severity;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One connector setting that can do harm.
 *
 * @param unset what Debezium takes when the setting is left out
 * @param wrong a pattern for the harmful values
 * @param right the value to set, or empty to remove the setting
 * @param harms the columns that suffer, if only some do. While there is none, it is a warning
 */
record SettingCheck(
    Severity severity,
    String name,
    String unset,
    String wrong,
    String right,
    String problem,
    @Nullable BiPredicate<SourceTable, Column> harms) {

  private static final int COLUMNS_NAMED = 5;

  /** A setting for which any value but one is an error. */
  static SettingCheck mustBe(String name, String right, String unset, String problem) {
    return mustNotBe(name, "(?!" + right + "$).*", right, unset, problem);
  }

  static SettingCheck mustNotBe(
      String name, String wrong, String right, String unset, String problem) {
    return new SettingCheck(Severity.ERROR, name, unset, wrong, right, problem, null);
  }

  static SettingCheck mustBeUnset(String name, String problem) {
    return mustNotBe(name, ".+", "", "", problem);
  }

  SettingCheck asWarning() {
    return new SettingCheck(Severity.WARNING, name, unset, wrong, right, problem, harms);
  }

  SettingCheck harming(BiPredicate<SourceTable, Column> columns) {
    return new SettingCheck(severity, name, unset, wrong, right, problem, columns);
  }

  SettingCheck harmingTypes(String pattern) {
    return harming((table, column) -> column.type().matches(pattern));
  }

  Optional<Finding> run(ConnectorSettings connector, CopyScope scope) {
    if (connector.isProvided(name)) {
      return Optional.of(
          Finding.warning(
              "connector",
              name,
              "A provider supplies it, so it was not checked. If it is wrong: " + problem,
              fix()));
    }
    return connector.get(name).orElse(unset).matches("(?is)" + wrong)
        ? Optional.of(finding(fix(), scope))
        : Optional.empty();
  }

  Finding finding(String fix, CopyScope scope) {
    List<String> harmed = harms == null ? List.of() : scope.columnsWhere(harms);
    Finding finding = new Finding(severity, "connector", name, problem + naming(harmed), fix);
    return harms != null && harmed.isEmpty() ? finding.asWarning() : finding;
  }

  private String fix() {
    return right.isEmpty() ? "Remove %s.".formatted(name) : "Set %s=%s".formatted(name, right);
  }

  private static String naming(List<String> columns) {
    int more = columns.size() - COLUMNS_NAMED;
    return columns.isEmpty()
        ? ""
        : " This affects %s%s."
            .formatted(
                String.join(", ", columns.subList(0, Math.min(COLUMNS_NAMED, columns.size()))),
                more > 0 ? " and %,d more".formatted(more) : "");
  }
}

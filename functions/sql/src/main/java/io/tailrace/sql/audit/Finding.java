package io.tailrace.sql.audit;

/**
 * Something that stands between a source and an equal copy. It holds no row value or secret.
 *
 * @param check a stable name for the kind of fault
 * @param subject the table, column, setting or login that has it
 */
public record Finding(Severity severity, String check, String subject, String problem, String fix) {
  /** The worst comes first. */
  public enum Severity {
    /** Data would be lost or wrong, or would not arrive. */
    ERROR,
    /** It takes something more to do harm. */
    WARNING
  }

  public static Finding error(String check, Object subject, String problem, String fix) {
    return new Finding(Severity.ERROR, check, subject.toString(), problem, fix);
  }

  public static Finding warning(String check, Object subject, String problem, String fix) {
    return new Finding(Severity.WARNING, check, subject.toString(), problem, fix);
  }

  public Finding asWarning() {
    return new Finding(Severity.WARNING, check, subject, problem, fix);
  }
}

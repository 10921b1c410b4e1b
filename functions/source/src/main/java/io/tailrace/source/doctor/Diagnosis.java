package io.tailrace.source.doctor;

import io.tailrace.sql.audit.Finding;
import java.util.List;

/**
 * What the doctor found.
 *
 * @param tables how many tables would be copied
 * @param findings the errors first
 * @param notChecked a sentence for each part that the doctor was not given
 */
public record Diagnosis(long tables, List<Finding> findings, List<String> notChecked) {
  public long count(Finding.Severity severity) {
    return findings.stream().filter(finding -> finding.severity() == severity).count();
  }
}

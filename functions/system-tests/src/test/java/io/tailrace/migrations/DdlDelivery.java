package io.tailrace.migrations;

/** Whether a step's schema-change records are delivered before its rows or after them. */
enum DdlDelivery {
  FIRST,
  LAST;

  /** They take turns, unless {@code -Dtailrace.migrations.ddl} chooses one. */
  static DdlDelivery inStep(int step) {
    String chosen = System.getProperty("tailrace.migrations.ddl");
    if (chosen != null) {
      return valueOf(chosen);
    }
    return step % 2 == 0 ? FIRST : LAST;
  }
}

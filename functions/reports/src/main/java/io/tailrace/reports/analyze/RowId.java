package io.tailrace.reports.analyze;

/** Tells rows apart without holding their keys, which may be long or secret. */
record RowId(TableProfile table, long keyFingerprint) {}

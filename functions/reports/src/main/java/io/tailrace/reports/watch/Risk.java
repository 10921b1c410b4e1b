package io.tailrace.reports.watch;

/** A DMS setting under which data is lost while the task reports no error. */
public record Risk(String setting, String loss, String fix) {}

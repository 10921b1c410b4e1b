package io.tailrace.model;

import java.util.List;

/**
 * One record of a source's DDL.
 *
 * @param cascades the cascading foreign keys that it adds to its table
 * @param droppedConstraints the names of the constraints that it drops there
 */
public record SchemaChange(
    List<TableChange> tables, List<Cascade> cascades, List<String> droppedConstraints) {}

/** Decides what each key becomes, with one writer for each table mode. It knows no SQL. */
package io.tailrace.merge;

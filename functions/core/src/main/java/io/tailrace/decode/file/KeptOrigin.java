package io.tailrace.decode.file;

import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;

/** A record that is already in the form in which it is set aside. */
record KeptOrigin(String describe, RawRecord keep) implements Origin {}

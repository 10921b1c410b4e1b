package io.tailrace.decode.file;

import io.tailrace.model.KeptRecord;
import io.tailrace.model.Origin;

/** A record that is already in the form in which it is set aside. */
record KeptOrigin(String describe, KeptRecord keep) implements Origin {}

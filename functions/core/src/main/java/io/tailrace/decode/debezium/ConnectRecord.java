package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.read.Place;

/** A record from a topic, or from a file, where it has neither key nor headers. */
public record ConnectRecord(Place place, ConnectValue key, ConnectValue value, Headers headers) {}

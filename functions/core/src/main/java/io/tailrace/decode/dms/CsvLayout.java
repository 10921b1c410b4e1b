package io.tailrace.decode.dms;

import static io.tailrace.decode.dms.Layout.NONE;

import io.tailrace.decode.dms.Layout.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The fields that surround a table's columns in a file without a header. It is fixed for the whole
 * file, so that a line of another width cannot be explained away by moving it.
 *
 * @param width the usual width of a line
 * @param first the place of the first column
 * @param tail the number of fields after the last column
 * @param sequenceFromEnd 1 when the change sequence is the last field, and 0 when there is none
 * @param beforeImages how many of the last fields hold old values: of the key, or of all columns
 */
record CsvLayout(
    int width,
    int operation,
    int timestamp,
    int first,
    int tail,
    int sequenceFromEnd,
    int beforeImages) {

  /** The layout of lines of this width, if the table is known to have had as many columns. */
  Optional<Layout> layout(int lineWidth, KnownTable table) {
    return table.columnLists().stream()
        .filter(names -> names.size() == lineWidth - first - tail)
        .findFirst()
        .map(names -> layout(names, table.key().orElse(List.of())));
  }

  private Layout layout(List<String> names, List<String> key) {
    int end = first + names.size() + tail;
    List<String> imaged =
        beforeImages == key.size() ? names.stream().filter(key::contains).toList() : names;
    int firstImage = imaged.size() == beforeImages ? end - beforeImages : end;
    List<Field> columns = new ArrayList<>();
    for (String name : names) {
      int image = firstImage == end ? NONE : imaged.indexOf(name);
      columns.add(new Field(name, first + columns.size(), image < 0 ? NONE : firstImage + image));
    }
    int sequence = sequenceFromEnd == 0 ? NONE : end - sequenceFromEnd;
    List<Integer> blanks =
        IntStream.range(end - tail, firstImage).filter(i -> i != sequence).boxed().toList();
    return new Layout(end, operation, timestamp, sequence, columns, key, blanks);
  }
}

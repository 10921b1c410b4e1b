package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.PlainKey;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A key with fields as the string converter writes it: {@code Struct{a=1,b=x}}, unescaped. */
record StructText(String body) {
  private static final String OPENING = "Struct{";
  private static final Pattern NAME = Pattern.compile("(?:^|,)([^,=]+)=");

  static @Nullable StructText of(@Nullable Object key) {
    String text =
        key instanceof PlainKey plain && plain.bytes()[0] == 'S'
            ? plain.text()
            : key instanceof String string ? string : null;
    return text != null && text.startsWith(OPENING) && text.endsWith("}")
        ? new StructText(text.substring(OPENING.length(), text.length() - 1))
        : null;
  }

  /** The fields' texts. The row's own values show where one with a comma in it ends. */
  Fields fields(Fields row) {
    return split(name -> true, row);
  }

  /** The fields' texts, where only these names can start a field. */
  Fields fields(List<String> names) {
    return split(
        name -> names.contains(name) || name.equals(RecordKeys.ROUTER_FIELD), new Fields());
  }

  private Fields split(Predicate<String> isName, Fields row) {
    Fields fields = new Fields();
    Matcher next = NAME.matcher(body);
    boolean found = next.lookingAt();
    while (found) {
      String name = next.group(1);
      int start = next.end();
      Object json = row.value(name);
      String known = json == null ? "" : JsonValues.text(json);
      found = next.find(body.startsWith(known, start) ? start + known.length() : start);
      while (found && !isName.test(next.group(1))) {
        found = next.find();
      }
      fields.add(name, body.substring(start, found ? next.start() : body.length()));
    }
    return fields;
  }
}

package io.tailrace.reports.html;

import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** One report for each kind of reader: people, spreadsheets and programs. */
public record Publication(Page page, HtmlTable sheet, Record data) {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .build();

  /** One file that loads nothing and runs nothing. */
  public String html() {
    return HtmlPage.render(page);
  }

  public String csv() {
    return sheet.toCsv();
  }

  public String json() {
    return MAPPER.writeValueAsString(data) + "\n";
  }
}

package io.tailrace.cli.generate;

import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.Types.optional;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Parquet with the types and encodings that DMS uses. Each part is a file of its own. */
record ParquetOutput(FakeTable table, DmsFolder folder) implements Output {
  @Override
  public int recordsPerPart() {
    return 250_000;
  }

  @Override
  public InOrder write(List<RowEvent> part) throws IOException {
    RowEvent first = part.get(0);
    List<Type> columns = new ArrayList<>();
    if (first.kind() != RowEvent.Kind.LOAD) {
      columns.add(optional(BINARY).as(stringType()).named(DmsFolder.OPERATION_COLUMN));
    }
    int firstField = columns.size();
    table.fields().forEach(field -> columns.add(column(field)));
    MessageType schema = new MessageType("schema", columns);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(
                new LocalOutputFile(folder.file(first, recordsPerPart(), ".parquet")))
            .withConf(new PlainParquetConfiguration())
            .withType(schema)
            .build()) {
      for (RowEvent event : part) {
        Group group = new SimpleGroup(schema);
        if (firstField > 0) {
          group.add(0, DmsFolder.operation(event));
        }
        var row = table.row(event.id(), event.version());
        for (int i = 0; i < row.size(); i++) {
          Object value = row.get(i);
          if (value != null) {
            add(group, firstField + i, table.fields().get(i), value);
          }
        }
        writer.write(group);
      }
    }
    return InOrder.NOTHING;
  }

  private static Type column(GeneratedColumn field) {
    return (switch (field.type()) {
          case BIGINT -> optional(INT64);
          case INTEGER -> optional(INT32);
          case BOOLEAN -> optional(BOOLEAN);
          case MONEY -> optional(FIXED_LEN_BYTE_ARRAY).length(Long.BYTES).as(decimalType(2, 12));
          case TEXT -> optional(BINARY).as(stringType());
          case DATE -> optional(INT32).as(dateType());
          case TIMESTAMP -> optional(INT64).as(timestampType(true, TimeUnit.MICROS));
        })
        .named(field.name());
  }

  private static void add(Group group, int index, GeneratedColumn field, Object value) {
    switch (field.type()) {
      case BIGINT -> group.add(index, (long) value);
      case INTEGER -> group.add(index, (int) value);
      case BOOLEAN -> group.add(index, (boolean) value);
      case MONEY -> {
        long cents = ((BigDecimal) value).unscaledValue().longValueExact();
        group.add(
            index,
            Binary.fromConstantByteArray(ByteBuffer.allocate(Long.BYTES).putLong(cents).array()));
      }
      case TEXT -> group.add(index, (String) value);
      case DATE -> group.add(index, (int) ((LocalDate) value).toEpochDay());
      case TIMESTAMP -> group.add(index, DebeziumTopic.epochMicros((LocalDateTime) value));
    }
  }
}

<configuration>
  <appenders>
    <File name="file" fileName="target/shim-tests.log" append="false"><PatternLayout pattern="%d{HH:mm:ss.SSS} %p %c{1} %m%n"/></File>
  </appenders>
  <loggers>
    <root level="info"><appender-ref ref="file"/></root>
  </loggers>
</configuration>

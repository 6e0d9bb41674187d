<?xml version="1.0"?>
<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <property><name>plain</name><value>a</value><description>Not read.</description></property>
  <property><name> spaced.name </name><value>b</value></property>
  <property name="short" value="c"/>
  <property><name>cdata</name><value><![CDATA[<d>]]><!-- not read -->&amp;</value></property>
  <property><name>trimmed</name><value>
    e
  </value></property>

  <property><name>later.wins</name><value>core</value></property>
  <property><name>final.stays</name><value>core</value><final>true</final></property>
  <property name="final.short" value="core" final="true"/>
  <property><name>final.in.one.file</name><value>first</value><final>true</final></property>
  <property><name>final.in.one.file</name><value>second</value></property>
  <property><name>final.without.value</name><value></value><final>true</final></property>
  <property><name>empty.keeps</name><value>core</value></property>
  <property><name>fs.defaultFS</name><value>hdfs://old</value></property>
  <property><name>fs.default.name</name><value>hdfs://new-by-old-name</value></property>

  <property><name>ref</name><value>${plain}-${plain}</value></property>
  <property><name>ref.to.later.file</name><value>${later.wins}</value></property>
  <property><name>which</name><value>short</value></property>
  <property><name>ref.nested</name><value>${${which}}</value></property>
  <property><name>ref.unbound</name><value>${plain} ${nothing} ${plain}</value></property>
  <property><name>ref.self</name><value>${plain}${ref.self}</value></property>
  <property><name>ref.malformed</name><value>${} ${a b} $plain ${plain}</value></property>
  <property><name>shadowed</name><value>file</value></property>
  <property><name>ref.system</name><value>${shadowed}</value></property>
  <property><name>ring.one</name><value>${ring.two}</value></property>
  <property><name>ring.two</name><value>${ring.one}</value></property>
  <property><name>env</name><value>${env.SITE_SET}</value></property>
  <property><name>env.unset</name><value>${env.SITE_UNSET}</value></property>
  <property><name>env.defaults</name><value>${env.SITE_SET:-no},${env.SITE_EMPTY:-one},${env.SITE_EMPTY-no},${env.SITE_UNSET-two},${env.SITE_UNSET:-a-b}</value></property>
  <property><name>env.default.is.a.ref</name><value>${env.SITE_UNSET:-${plain}}</value></property>

  <xi:include href="more/more.xml"/>
  <property><name>included.then.set</name><value>core</value></property>
  <xi:include href="gone.xml"><xi:fallback/></xi:include>
  <xi:include href="gone.xml"><xi:fallback>
    <property><name>fallback.taken</name><value>fallback</value></property>
  </xi:fallback></xi:include>
  <xi:include href="present.xml"><xi:fallback>
    <property><name>fallback.unused</name><value>fallback</value></property>
    <property><name>fallback.only</name><value>fallback</value></property>
  </xi:fallback></xi:include>
</configuration>

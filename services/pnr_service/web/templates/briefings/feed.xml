<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:pnr:briefing:{{ briefing.life }}</id>
  <title type="text">{{ phrases.title(briefing.name) }}</title>
  <updated>{{ editions[0].window.end if editions else 0|iso }}</updated>
  <author><name>PNR</name></author>
  <generator version="{{ version }}">PNR</generator>
  <link rel="self" type="application/atom+xml" href="{{ base }}{{ briefing_link(briefing.name, '/feed.atom', key=key) }}"/>
  <link rel="alternate" type="text/html" href="{{ base }}{{ briefing_link(briefing.name) }}"/>
  {% for edition in editions %}
  <entry>
    <id>urn:pnr:edition:{{ edition.id }}</id>
    <title type="text">{{ phrases.subject(edition) }}</title>
    <updated>{{ edition.window.end }}</updated>
    <link rel="alternate" type="text/html" href="{{ base }}{{ briefing_link(briefing.name, '/editions/%d' % edition.number) }}"/>
    <content type="html">{{ as_html(edition, whole_page=false) }}</content>
  </entry>
  {% endfor %}
</feed>

<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"{% if language %} xml:lang="{{ language }}"{% endif %}>
  <id>urn:pnr:{{ feed_id }}</id>
  <title type="text">{{ title }}</title>
  <subtitle type="text">{{ subtitle or "Only what is new" }}</subtitle>
  <updated>{{ entries|map('last')|max if entries else 0|iso }}</updated>
  <author><name>PNR</name></author>
  <generator version="{{ version }}">PNR</generator>
  <link rel="self" type="application/atom+xml" href="{{ base }}{{ own_link }}"/>
  <link rel="alternate" type="text/html" href="{{ base }}{{ page_link }}"/>
  {% for topic, summary, updated in entries %}
  <entry xml:lang="{{ topic.settings.language }}">
    <id>urn:pnr:summary:{{ summary.id }}</id>
    <title type="text">{{ topic.name ~ ": " if not language }}{% if summary.stories %}{{ summary.stories[0].title }}{{ " (and %s)" % (summary.stories|length - 1)|counted("more story", "more stories") if summary.stories[1:] }}{% else %}{{ summary.sentences[0].text|truncate(140, end="…") if summary.sentences else "Nothing new" }}{% endif %}</title>
    <updated>{{ updated }}</updated>
    <link rel="alternate" type="text/html" href="{{ base }}{{ topic_link(topic.name, '/batches/%d' % summary.batch) }}"/>
    {% for word in summary.keywords %}
    <category term="{{ word }}"/>
    {% endfor %}
    <content type="html">{% filter forceescape %}
      {% for story, sentences in summary.sections %}
      {% if story %}<h3><a href="{{ base }}{{ story_link(topic.name, story.id) }}">{{ story.title }}</a></h3><p><small>{{ story|standing }}</small></p>{% endif %}
      {% for sentence in sentences %}
      <p>{{ "" if story and loop.first and is_title(sentence.text, story.title) else sentence.text }} ({% if sentence.url|safe_link %}<a href="{{ sentence.url }}">{{ sentence|credit }}</a>{% else %}{{ sentence|credit }}{% endif %})</p>
      {% if sentence.revises %}<blockquote><p>Before: {{ sentence.revises.text }}</p></blockquote>{% endif %}
      {% endfor %}
      {% endfor %}
      <p><small>{{ summary.window|span(topic.settings.timezone) }} · {{ summary.counts.documents|counted("document") }}</small></p>
    {% endfilter %}</content>
  </entry>
  {% endfor %}
</feed>

"""Reading the guide in a chat."""

from tests.fakes.anthropic import calls, says


async def test_the_guide_is_browsed_by_buttons_with_no_model(bot, model):
    [contents] = await bot.command("guide")
    [topic] = await bot.tap(contents, "After selling")
    [article] = await bot.tap(topic, "📖 How to do WACC and EDIS")

    assert "My Purchase Source" in article.text
    assert "Source: Premier Securities (2021)" in article.text
    assert "2026-12-26" in article.text
    assert model.requests == []


async def test_a_question_gets_its_article(program):
    assert "Rs 150 for both" in await program.say("/guide how do I renew my demat?")


async def test_an_unsure_question_gets_the_nearest_articles_as_buttons(bot):
    [nearest] = await bot.command("guide bonus or rights")
    [article] = await bot.tap(nearest, "📖 Rights shares")

    assert "existing holders" in article.text


async def test_a_question_with_no_article_gets_the_topics(bot):
    [card] = await bot.command("guide how to cook momo")

    assert "no article" in card.text
    assert await bot.tap(card, "Terms")


async def test_a_deadline_links_to_the_article_that_explains_it(bot):
    await bot.command("bought 10 NABIL 500 2026-01-05")
    await bot.command("sold 10 NABIL 600")
    [deadlines] = await bot.command("deadlines")
    [article] = await bot.tap(deadlines, "📖 How to do WACC and EDIS")

    assert "Transfer Shares" in article.text


async def test_the_model_may_state_what_it_read_in_the_guide(program, model):
    answer = "By the guide, renewing both costs Rs 150."
    model.will(calls("read_guide", question="renew demat"), says(answer))

    assert await program.say("mine lapsed while I was away, what now?") == answer
